"""Read FASTA, PHYLIP and Clustal. Biopython ignores PHYLIP's site count and copies FASTA twice."""

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from os import PathLike
from typing import Any, cast

from ..core.formatting import truncate_text
from ..core.validation import as_choice
from ..data.alignment import NORMALIZATION_TABLE, WHITESPACE, Alignment, AlignmentLike
from ..data.provenance import Provenance, build_ambiguity_error
from .nexus import parse_nexus
from .text import Source, as_utf8, get_line_number, open_source

type Record = tuple[str, bytes | memoryview]

_LAYOUTS = {b"I": "interleaved", b"S": "sequential"}
# A title or a code fence may precede the first line of a format.
_HEADER = re.compile(
    rb"^[ \t]*+(?:(?P<nexus>#NEXUS)|(?P<fasta>>)"
    rb"|(?P<taxa>\d{1,9})[ \t]+(?P<sites>\d{1,12})(?:[ \t]+(?P<flag>[IS]))?[ \t]*$"
    rb"|(?P<clustal>CLUSTAL|MUSCLE|Kalign|MSAPROBS|PROBCONS).*+(?!\s*+(?:[>#]|\d+[ \t]+\d+\s)))",
    re.MULTILINE | re.IGNORECASE,
)
_BARE_SEQUENCE = re.compile(rb"(?im)^[ \t]*+[-N]*+[ACGTU][-ACGTUN]{3,}+[ \t]*$")
# What a strict reading makes of a relaxed PHYLIP file whose header has too few sites.
_NAME_WITH_BASES = re.compile(r"(?i)(?=.{9})\S+\s+[-?. ACGTUNRYKMSWBDHVX]+")


def _is_dna(text: bytes | memoryview) -> bool:
    return 0 not in bytes(text).translate(NORMALIZATION_TABLE, WHITESPACE)


def _parse_fasta(text: bytes, start: int, notes: list[str]) -> list[Record]:
    titles, rows = [], []
    while start < len(text):
        body = text.find(b"\n", start) % (len(text) + 1)  # "not found" becomes the end
        titles.append(" ".join(text[start + 1 : body].decode().split()))
        start = text.find(b">", body) % (len(text) + 1)
        rows.append(memoryview(text)[body:start])
    # By convention the name ends at the first space, but "Homo sapiens" is common too.
    names = [title.partition(" ")[0] for title in titles]
    if names != titles and len(set(names)) == len(names):
        notes.append("names end at their first space")
        titles = names
    return list(zip(titles, rows, strict=True))


def _split_phylip(
    lines: list[bytes], stride: int, site_count: int, strict: bool
) -> Iterator[Record]:
    """Yield the records of `stride` interleaved taxa, or sequential ones if `stride` is 0."""
    for index, line in enumerate(remaining := iter(lines[: stride or None])):
        head = line[:1000].decode(errors="ignore")
        name = head[:10] if strict else re.findall(r"^\s*\S*\s*", head)[0]
        row = line[len(name.encode()) : len(line) - line.endswith(b"\n")]
        row = b"".join([row, *lines[stride + index :: stride]]) if stride else row
        row = row.translate(None, WHITESPACE) if any(blank in row for blank in WHITESPACE) else row
        pieces, length = [row], len(row)
        while not stride and length < site_count and (line := next(remaining, b"")):
            pieces.append(line.translate(None, WHITESPACE))
            length += len(pieces[-1])
        yield name.strip(), b"".join(pieces)


def _parse_phylip(text: bytes, header: re.Match[bytes], layout: str | None) -> list[Record]:
    """Parse whichever of PHYLIP's four layouts matches the sizes in `header`."""
    taxon_count, site_count, file = int(header["taxa"]), int(header["sites"]), BytesIO(text)
    file.seek(header.end())
    lines = [line for line in file if not line.isspace()]
    layout = layout or _LAYOUTS.get((header["flag"] or b"").upper())
    readings: list[list[Record]] = []
    causes = []
    for stride in {None: [taxon_count, 0], "interleaved": [taxon_count], "sequential": [0]}[layout]:
        if readings and (len(lines) == taxon_count or not _is_dna(lines[1])):
            break
        for strict in (False, True):
            records = list(_split_phylip(lines, stride, site_count, strict))
            if strict and all(_NAME_WITH_BASES.fullmatch(name) for name, _ in records):
                break
            errors = [
                f"{name!r} has {len(row):,} sites"
                for name, row in records
                if len(row) != site_count
            ]
            if not errors and len(records) == taxon_count:
                readings.append(records)
                break
            score = len(records) - len(errors) + (len(records) == taxon_count)
            causes.append((score, (errors or [f"the file has {len(records):,} sequences"])[0]))
    if len(readings) == 2:
        dna_readings = [rows for rows in readings if all(_is_dna(row) for _, row in rows)]
        readings = dna_readings or readings[:1]
    if len(readings) == 2 and readings[0] != readings[1]:
        labels = {name: name.title() for name in _LAYOUTS.values()}
        raise build_ambiguity_error("This PHYLIP file fits two layouts.", "layout", labels)
    if not readings:
        first_block = text[header.end() :].strip().partition(b"\n\n")[0].splitlines()
        records = list(_split_phylip(lines, len(first_block), site_count, False))
        if records and all(len(row) == site_count for _, row in records):
            causes = [(0, f"its first block has {len(records):,} sequences")]
        sizes = f"{taxon_count:,} sequences of {site_count:,} sites"
        cause = max(causes, key=itemgetter(0))[1]
        raise ValueError(f"The PHYLIP header announces {sizes}, but {cause}.")
    return readings[0]


def _parse_clustal(text: bytes, start: int) -> list[Record]:
    names: list[bytes] = []
    blocks, lines = [], enumerate(text[start:].split(b"\n"), get_line_number(text, start))
    for is_block, group in groupby(lines, lambda item: bool(item[1].strip(b" \t*:."))):
        if is_block:
            block = list(group)
            rows = [line.split(None, 1) for _, line in block]
            names = names or [row[0] for row in rows]
            blocks.append([b"".join(row[1:]).rstrip(b" \t0123456789") for row in rows])
            if [row[0] for row in rows] != names or len(set(map(len, blocks[-1]))) > 1:
                cause = "differs from the first in its names, or has rows of unequal length"
                raise ValueError(f"The Clustal block at line {block[0][0]} {cause}.")
    return [(name.decode(), b"".join(row)) for name, *row in zip(names, *blocks, strict=True)]


def read_alignment(
    source: Source, *, dots: str | None = None, layout: str | None = None, block: int | None = None
) -> Alignment:
    """Read DNA in FASTA, PHYLIP, NEXUS or Clustal format. The content determines the format.

    Parameters
    ----------
    source : path, open file or str
        The file, which may be gzipped, or its text.
    dots : {"match", "gap"}, optional
        Whether a dot repeats the first sequence or is a gap, unless NEXUS declares it.
    layout : {"interleaved", "sequential"}, optional
        The layout of a PHYLIP file.
    block : int, optional
        The NEXUS matrix to read, from 1. By default those of DNA are concatenated.

    Returns
    -------
    Alignment
        The sequences. Its `provenance` says what was dropped.

    Raises
    ------
    AmbiguousInputError
        If the content has several interpretations. The error names the option to set.
    """
    layout = layout if layout is None else as_choice(layout, "layout", _LAYOUTS.values())
    notes: list[str] = []
    records: Sequence[Record]
    with open_source(source) as content:
        text = as_utf8(content)
        text = text.replace("\N{NO-BREAK SPACE}".encode(), b" ") if b"\xc2" in text else text
        header = _HEADER.search(text)
        title = text[: header.start() if header else 200].strip()
        if not header or _BARE_SEQUENCE.search(title):
            start = title[:40].decode(errors="ignore")
            cause = f"This is not FASTA, PHYLIP, NEXUS or Clustal: it begins with {start!r}."
            raise ValueError(cause if title else "The file is empty.")
        if title:
            notes.append(f"left out: title {truncate_text(title.decode(), 40)!r}")
            text = text.rstrip().removesuffix(b"```")
        try:
            if header["nexus"]:
                records = parse_nexus(text[header.end() :], dots, block, notes)
            elif header["fasta"]:
                records = _parse_fasta(text, header.start("fasta"), notes)
            elif header["taxa"]:
                records = _parse_phylip(text, header, layout)
            else:
                records = _parse_clustal(text, header.end())
            alignment = Alignment(records, dots=dots)
        except ValueError as error:
            if name := re.search(r"(?:^Sequence|name|but) '(.+?)'", str(error)):
                pattern = rb"(?m)^[>' \t]*+%b(?![^\s'])" % re.escape(name[1].encode())
                if match := re.search(pattern, text):
                    raise ValueError(
                        f"{error} See line {get_line_number(text, match.start())}."
                    ) from None
            raise
    description, dot_notes = alignment.provenance
    alignment.provenance = Provenance(description, (*notes, *dot_notes))
    return alignment


def as_alignment(data: AlignmentLike) -> Alignment:
    """Convert sequences to an `Alignment`.

    Parameters
    ----------
    data : AlignmentLike
        An `Alignment`, a path, an open file, text, {name: sequence}, or a Biopython alignment.

    Returns
    -------
    Alignment
        `data` itself if it is one.
    """
    if isinstance(data, Alignment):
        return data
    if isinstance(data, str | PathLike) or hasattr(data, "read"):
        return read_alignment(cast(Source, data))
    if hasattr(data, "items"):
        return Alignment(data)
    records: list[Any] = list(data) if isinstance(data, Iterable) else [data]
    if all(hasattr(record, "seq") for record in records):
        return Alignment((record.id, str(record.seq)) for record in records)
    raise ValueError(f"Expected an alignment, a path or a dict, got {type(data).__name__}.")
