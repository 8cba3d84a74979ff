"""NEXUS matrices. Biopython's reader fails on valid names and sets, and on a second matrix."""

import re
from collections.abc import Iterator

from ..core.validation import as_integer
from ..data.alignment import Alignment
from ..data.provenance import build_ambiguity_error

_DELIMITER, _BRACKET = re.compile(rb"[\[;']"), re.compile(rb"[\[\]]")
_QUOTED = re.compile(rb"(?<!\w)'(?:[^']|'')*+'")
_WORD = re.compile(r"'(?:[^']|'')*+'|(?:[^\s{(]++|[{(][^{}()\n]*+[})]|\S)++|\n")
_OPTION = re.compile(r"""([^\s=]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?""")
_SETS = "A C G T AG CT CG AT GT AC CGT AGT ACT ACG ACGT"
_IUPAC = dict(zip(_SETS.split(), "ACGTRYSWKMBDHVN", strict=True))
_OPTIONS = "ntax nchar newtaxa datatype gap missing matchchar interleave symbols equate labels"
_METADATA = re.compile(
    r"end(block)?|title|link|options|ids|blockid|\w+labels|(char|tax)(set|partition)|"
)


def _split_commands(text: bytes) -> Iterator[list[str]]:
    """Yield the name and the arguments of each command, without the nested comments."""
    pieces, depth, position = [], 0, 0
    while match := (_BRACKET if depth else _DELIMITER).search(text, position):
        end = (_QUOTED.match(text, match.start()) or match).end()
        pieces += [] if depth else [text[position : end - (match[0] != b"'")]]
        depth, position = depth + (match[0] == b"[") - (match[0] == b"]"), end
        if match[0] == b";":
            yield [*b"".join(pieces).decode().split(None, 1), "", ""][:2]
            pieces = []
    if depth or b"".join([*pieces, text[position:]]).strip().lower() not in (b"", b"end"):
        raise ValueError(f"The NEXUS file is incomplete: expected {']' if depth else ';'!r}.")


def _encode_set(match: re.Match[str]) -> str:
    members = "".join(sorted(set(match[0][1:-1].upper().replace("U", "T")) - set(", \t")))
    return _IUPAC.get(members, "?" if re.fullmatch(r"[-?]+[ACGT]*", members) else match[0])


def _parse_matrix(text: str, options: dict[str, str], dots: str | None) -> Alignment:
    if unsupported := options.keys() - {*_OPTIONS.split(), "notokens", "respectcase"}:
        raise ValueError(f"The NEXUS option {min(unsupported).upper()} is not supported.")
    if not all(map(str.isdecimal, sizes := [options.get("nchar", ""), options.get("ntax", "0")])):
        raise ValueError("A NEXUS matrix needs DIMENSIONS with whole numbers NTAX and NCHAR.")
    sites, taxa = map(int, sizes)
    symbols = dict(re.findall(r"(\S)\s*=\s*([{(].*?[})]|\S)", options.get("equate", "")))
    declared = {"gap": "-", "missing": "?", "matchchar": "."}
    symbols |= {options[key]: symbol for key, symbol in declared.items() if key in options}
    if invalid := [key for key in symbols if len(key) != 1 or key.upper() in "ACGT"]:
        raise ValueError(f"NEXUS cannot declare {invalid[0]!r} as a gap, missing or match symbol.")
    table = str.maketrans(
        {case(key): symbols[key] for key in symbols for case in (str.lower, str.upper)}
    )
    is_interleaved = options.get("interleave", "no").lower() != "no"
    rows: dict[str | int, tuple[str, bytearray]] = {}
    row = None
    for word in _WORD.findall(text):
        if word == "\n":
            row = None if is_interleaved else row
        elif row is None or (not is_interleaved and len(row) >= sites):
            name = word[1:-1].replace("''", "'") if word[0] == word[-1] == "'" else word
            key = name.replace("_", " ") if is_interleaved else len(rows)
            row = rows.setdefault(key, (name, bytearray()))[1]
        else:
            row += re.sub(r"[{(][^{}()]*+[})]", _encode_set, word.translate(table)).encode()
    for name, row in rows.values():
        if len(row) != sites:
            raise ValueError(f"NEXUS declares NCHAR={sites}, but {name!r} has {len(row):,} sites.")
    if taxa not in (0, len(rows)):
        raise ValueError(f"NEXUS declares NTAX={taxa}, but the matrix has {len(rows):,} taxa.")
    return Alignment(rows.values(), dots="match" if "matchchar" in options else dots)


def parse_nexus(
    text: bytes, dots: str | None, block: int | None, notes: list[str]
) -> list[tuple[str, bytes]]:
    """Return the records of matrix `block`, or of all DNA matrices, and append to `notes`."""
    matrices, is_data = [], True
    options: dict[str, str] = {}
    for command, arguments in _split_commands(text):
        if (command := command.lower()) == "begin":
            name, options = arguments.strip().upper(), {}
            is_data = name in ("DATA", "CHARACTERS", "TAXA")
            notes += [] if is_data else [f"left out: {name} block"]
        elif command in ("dimensions", "format"):
            options |= {
                key.lower(): value.strip("'\"") for key, value in _OPTION.findall(arguments)
            }
        elif command == "matrix" and is_data:
            matrices.append((arguments, options))
        elif (is_data and not _METADATA.fullmatch(command)) or (
            command == "exset" and re.match(r"\*[^=]*=\s*\S", arguments)  # a default exclusion
        ):
            raise ValueError(f"The NEXUS command {command[:40].upper()!r} is not supported.")
    if not matrices:
        raise ValueError("The NEXUS file has no MATRIX in a DATA or CHARACTERS block.")
    selected = None if block is None else as_integer(block, "block", 1, len(matrices))
    parts = {}
    for number, (arguments, options) in enumerate(matrices, 1):
        datatype = options.get(
            "datatype", "standard" if "0" in options.get("symbols", "") else "dna"
        ).lower()
        if datatype in ("dna", "rna", "nucleotide") and selected in (None, number):
            parts[number] = _parse_matrix(arguments, options, dots)
            notes += parts[number].provenance.notes
        else:
            notes.append(f"left out: matrix {number} ({datatype})")
    if not parts:
        raise ValueError(f"NEXUS has no matrix of DNA or RNA to read; {notes[-1]}.")
    if len({frozenset(part.names) for part in parts.values()}) > 1:
        labels = {number: f"Matrix {number}: {part.provenance}" for number, part in parts.items()}
        raise build_ambiguity_error("The NEXUS matrices have different taxa.", "block", labels)
    notes += [f"concatenated {len(parts)} matrices"] if len(parts) > 1 else []
    rows = [dict(zip(part.names, part.letters, strict=True)) for part in parts.values()]
    return [(name, b"".join(part[name] for part in rows)) for name in rows[0]]
