import contextlib
import gzip
import itertools
import random
import re
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from Bio import AlignIO
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat_widgets import io
from algstat_widgets.data.provenance import AmbiguousInputError

EXPECTED = io.Alignment({"Homo_sapiens": "ACGTACGT", "Pan": "ACGTAC-T"})
FASTA = ">Homo_sapiens\nACGT\nACGT\n>Pan\nACGTAC-T\n"
NEXUS = """#NEXUS
begin data;
dimensions ntax=2 nchar=8;
format datatype=dna gap=- {};
matrix
{}
;
end;
"""
SPELLINGS = {
    "fasta": FASTA,
    "descriptions, lower case, U": ">Homo_sapiens chr 1\nacguacgu\n\n>Pan troglodytes\nACGU AC-U\n",
    "title and blank lines": "\n\nMy alignment\n\n" + FASTA,
    "phylip": " 2 8\nHomo_sapiens ACGTACGT\nPan ACGTAC-T\n",
    "phylip, interleaved": "2 8 I\nHomo_sapiens ACGT\nPan ACGT\n\nACGT\nAC-T\n",
    "phylip, wrapped": "2 8\nHomo_sapiens ACGT\nACGT\nPan ACGT\nAC-T\n",
    "phylip, match characters": "2 8\nHomo_sapiens ACGTACGT\nPan ......-.\n",
    "nexus": NEXUS.format("", "Homo_sapiens ACGTACGT\nPan acguac-u"),
    "nexus, interleaved": NEXUS.format(
        "interleave matchchar=.", "Homo_sapiens ACGT\nPan ....\n\nHomo_sapiens ACGT\nPan ..-."
    ),
    "phylip, fenced": "```\n2 8\nHomo_sapiens ACGTACGT\nPan ACGTAC-T\n```\n",
    "clustal, trimmed": "CLUSTAL\n\nHomo_sapiens ACGTACG\nPan          ACGTAC-\n"
    "             ******\n\nHomo_sapiens T\nPan          T\n",
    "kalign": "Kalign (2.0) alignment\n\n\nHomo_sapiens  ACGTACGT 8\nPan  ACGTAC-T 7\n",
    "title that names an aligner": "Muscle alignment\n" + FASTA,
    "no-break spaces": "2 8\nHomo_sapiens\xa0ACGTACGT\nPan\xa0ACGT\xa0AC-T\n",
    "clustal": "CLUSTAL W (1.83)\n\nHomo_sapiens    ACGTACGT\nPan             ACGTAC-T\n",
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="alignment.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return io.read_alignment(tmp_path / name)

    return write_and_read


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_spelling_gives_the_same_alignment(read, spelling, encoding):
    assert read(SPELLINGS[spelling].replace("\n", "\r\n").encode(encoding)) == EXPECTED


def test_gzip_and_biopython(read, tmp_path):
    assert read(gzip.compress(FASTA.encode()), "a.fa.gz") == EXPECTED
    (tmp_path / "plain").write_text(FASTA)
    assert io.as_alignment(AlignIO.read(tmp_path / "plain", "fasta")) == EXPECTED


def test_names_and_identical_sequences_are_kept(read):
    assert read(">Homo sapiens\nAC\n>Homo erectus\nAC\n").names == ("Homo sapiens", "Homo erectus")
    assert read(">Mérou\nAC\n>b\nAC\n".encode("cp1252")).names[0] == "Mérou"
    assert read("2 4\nH. sapiensACGT\nPan       ACGT\n").names == ("H. sapiens", "Pan")


@pytest.mark.parametrize(
    "lines", ["a {0}{0}\nb {0}{0}", "a {0}\n{0}\nb {0}\n{0}", "a {0}\nb {0}\n{0}\n{0}"]
)
def test_phylip_with_long_lines(read, lines):
    row = "ACGT" * 300
    assert read("2 2400\n" + lines.format(row)) == io.Alignment({"a": 2 * row, "b": 2 * row})


@pytest.mark.parametrize(
    ("options", "row", "expected"),
    [
        ("gap=.", "A..TACGT", "A--TACGT"),
        ("missing = '.'", "A..TACGT", "A??TACGT"),
        ("gap=x missing=0", "AxXTAC0T", "A--TAC?T"),
        ("matchchar=.", "...TTC..", "ACGTTCGT"),
        ("matchchar=: gap=.", ":.::T:::", "A-GTTCGT"),
        ('equate="Z={AG} J=C"', "ZJGTACGT", "RCGTACGT"),
        ("", "{AG}{A,G}(c u){A}{ACGT}{A-}GT", "RRYAN?GT"),
        ("", "ACG[a [nested; isn't it] comment]T\nAC GT", "ACGTACGT"),
    ],
)
def test_nexus_declarations_are_obeyed(read, options, row, expected):
    assert read(NEXUS.format(options, f"a ACGTACGT\nb {row}"))["b"] == expected


def test_nexus_names_and_other_blocks(read):
    text = NEXUS.format("", "pop-1 ACGTACGT\n'it''s [a]; b' ACGTACGA")
    text += "begin sets;\ncharset third = 3-.\\3;\ncharpartition p = a: third, b: 1-2;\nend;\n"
    alignment = read(text + "begin assumptions; exset * untitled = ; end;")
    assert alignment.names == ("pop-1", "it's [a]; b")
    assert "left out: SETS block" in alignment.provenance.notes
    assert "left out: SETS block" in repr(alignment)


def test_nexus_matrices_are_concatenated_by_name():
    first = NEXUS.format("", "a ACGTACGT\nb ACGTACGA; charset x = 1-2").replace(
        "data;", "characters;"
    )
    second = NEXUS.format("matchchar=.", "b TTTTTTTT\na .......C").removeprefix("#NEXUS")
    morphology = NEXUS.format("datatype=standard", "a 01010101\nb 01010100").removeprefix("#NEXUS")
    alignment = io.read_alignment(first + morphology + second)
    assert alignment["a"] == "ACGTACGTTTTTTTTC"
    assert {"left out: matrix 2 (standard)", "concatenated 2 matrices"} < {
        *alignment.provenance.notes
    }
    assert io.read_alignment(first + second, block=2).names == ("b", "a")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("ACGTACGT", "...TTC..", "---TTC--"),
        ("ACGTACGT", "AC..ACGT", "AC--ACGT"),
        ("AC..ACGT", "ACGTAC..", "ACGTAC--"),
        ("ACGTACGT", "....T...", "ACGTTCGT"),
    ],
)
def test_undeclared_dots_are_inferred_from_the_bases(first, second, expected):
    for alignment in (
        io.read_alignment(f">a\n{first}\n>b\n{second}"),
        io.as_alignment({"a": first, "b": second}),
    ):
        assert alignment["b"] == expected and "dots read as" in str(alignment.provenance)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">a\nACGT\n>b\nACGA\n>c\n....\n", [("c", "ACGT"), ("c", "----")]),
        ("2 5\nx AC\na CG\ng AC\ntag\n", [("a", "CGTAG"), ("g", "ACTAG")]),
        (
            NEXUS.format("", "a ACGTACGT\nb ACGTACGA")
            + NEXUS.format("", "a ACGTACGT\nc TTTTTTTT")[6:],
            [("b", "ACGTACGA"), ("c", "TTTTTTTT")],
        ),
    ],
)
def test_each_interpretation_can_be_selected(text, expected):
    with pytest.raises(AmbiguousInputError) as error:
        io.read_alignment(text)
    results = [io.read_alignment(text, **choice.options) for choice in error.value.interpretations]
    assert [(result.names[-1], result[result.names[-1]]) for result in results] == expected


@pytest.mark.parametrize(
    "data",
    [
        {"a": ["A", np.nan], "b": ["A", "C", "G", "T"]},
        {"a": np.ma.masked_equal(list("ACGT"), "A")},
        pd.DataFrame([list("ACG"), list("ACT")], index=["a", "b"]),
    ],
)
def test_objects_that_are_not_sequences(data):
    with pytest.raises(ValueError, match=r"must be text|DataFrame"):
        io.as_alignment(data)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (">a\nAC\n>a\nAC\n", "'a' is used for more than one"),
        (NEXUS.format("", "a ACGTACGT\na ACGTACGT"), "'a' is used for more than one"),
        (NEXUS.format("", "a ACGTACGT\nb ACGT"), "NCHAR=8, but 'b' has 4 sites. See line 7"),
        (NEXUS.format("", "a ACGTACGT\nb ACGTACGJ"), "'J' at site 8.* See line 7"),
        (NEXUS.format("", "a ACGTACGT"), "NTAX=2, but the matrix has 1"),
        (NEXUS.format("", "a ACGTACGT")[:-8], "incomplete: expected ';'"),
        (NEXUS.format("transpose", "a ACGTACGT"), "TRANSPOSE is not supported"),
        (NEXUS.format("gap=A", "a ACGTACGT"), "cannot declare 'A'"),
        (NEXUS.format("; eliminate 1-2", "a ACGTACGT"), "'ELIMINATE' is not supported"),
        (SPELLINGS["nexus"] + "begin assumptions; exset * x = 1-2; end;", "'EXSET'"),
        (NEXUS.format("datatype=protein", "a ACGTACGT"), r"no matrix of DNA.*\(protein\)"),
        ("CLUSTAL\n\na AC\nb AC\n\na AC\nc AC\n", "line 6 differs from the first in its names"),
        ("CLUSTAL\n\na AC\nb A\n\na AC\nb ACG\n", "line 3 .* unequal length"),
        ("\n2 4\na AC\nb AC\nc AC\n\nGT\nGT\nGT\n", "announces 2 sequences .* has 3 sequences"),
        ("2 4\na ACGT\nb ACG\n", "'b' has 3 sites. See line 3"),
        ("2 8\nemu1  GGCATTACGTAC\nemu2  TGCATTACGTAA\n", "8 sites, but 'emu1' has 12"),
        ("2 4\na ACGT\nb ACGT\n2 4\na ACGT\nb ACGT\n", "PHYLIP header announces"),
        (">a\nACG\n>b\nAC\n", "'b' has 2 sites, but the first has 3"),
        (">a\nMKLE\n", "'L' at site 3"),
        ("a\nACGT\n>b\nACGT\n", "not FASTA"),
        ("2 9\na ACGT\nb ACGT\n", "announces 2 sequences of 9 sites, but 'a' has 4"),
        ("CLUSTAL W\n\n", "empty"),
        ("", "empty"),
        ("x,y\n1,2\n", "not FASTA"),
    ],
)
def test_broken_files(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


FORMATS = ["fasta", "phylip", "phylip-relaxed", "phylip-sequential", "nexus", "clustal"]
NAMES = ["a", "cat", "GATA", "1", "2019", "pop-1", "Pan_1", "matrix", "end", "N", "tenletters"]


def write_alignment(sequences, format_name):
    """Use Biopython's writers, which are independent of the parsers."""
    fasta = "".join(f">{name}\n{row}\n" for name, row in sequences.items())
    output = StringIO()
    AlignIO.convert(StringIO(fasta), "fasta", output, format_name, "DNA")
    return output.getvalue()


@st.composite
def generate_sequences(draw):
    rng, site_count = draw(st.randoms(use_true_random=True)), draw(st.integers(1, 130))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    return {name: "".join(rng.choices("ACGTACGTRYN-?", k=site_count)) for name in names}


@pytest.mark.parametrize("format_name", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(generate_sequences())
def test_round_trip(format_name, sequences):
    assert io.read_alignment(write_alignment(sequences, format_name)) == io.Alignment(sequences)


@pytest.mark.parametrize("format_name", FORMATS)
def test_no_base_is_skipped_or_invented(format_name):
    """Inserting or deleting one base anywhere in the matrix is an error."""
    rng = random.Random(0)
    text = write_alignment({name: "".join(rng.choices("CG", k=70)) for name in "xyz"}, format_name)
    indices = [match.start() for match in re.finditer("[CG](?!L)", text)]
    assert len(indices) == 210
    for index in indices:
        for replacement in ("", "AA", "A A", "A!"):
            with pytest.raises(ValueError):
                io.read_alignment(text[:index] + replacement + text[index + 1 :])


@pytest.mark.parametrize("format_name", ["phylip", "phylip-relaxed", "phylip-sequential"])
@pytest.mark.parametrize("site_count", [12, 70])
@pytest.mark.parametrize("names", [["emu1", "emu2", "emu3"], ["a", "cat", "Pan_1"]])
def test_one_wrong_size_in_a_phylip_header_is_refused(format_name, site_count, names):
    rng = random.Random(0)
    sequences = {name: "".join(rng.choices("ACGT-", k=site_count)) for name in names}
    body = write_alignment(sequences, format_name).partition("\n")[2]
    for sizes in itertools.product(range(8), range(3 * site_count)):
        if (sizes[0] == 3) != (sizes[1] == site_count):  # two errors can make a valid file
            with pytest.raises(ValueError):
                io.read_alignment("{} {}\n".format(*sizes) + body)


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_mutated_files_raise_only_value_errors(text):
    rng, tokens = random.Random(0), re.findall(r"\w+|\W", text)
    for _ in range(300):
        mutated = tokens.copy()
        for _ in range(rng.randint(1, 3)):
            index = rng.randrange(len(mutated))
            pieces = rng.choices([*tokens, *"[]{}()';=>.é0ß", "999999999"], k=rng.randrange(3))
            mutated[index : index + rng.randrange(3)] = pieces
        with contextlib.suppress(ValueError):
            alignment = io.read_alignment(StringIO("".join(mutated)))
            assert set(alignment.letters.tobytes()) <= set(b"ACGTRYSWKMBDHVNX-?*~")
