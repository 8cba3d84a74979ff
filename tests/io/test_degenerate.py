"""Empty, damaged and oversized files get a sound answer or one of our own errors."""

import gzip
import os
import random
from io import BytesIO

import pytest

from algstat_widgets import io
from algstat_widgets.core.errors import TooLarge
from algstat_widgets.io import text
from tests.degenerate import Call, _is_raised_by_package, list_untested_functions, parametrize_calls
from tests.io.test_alignment import FASTA, SPELLINGS
from tests.io.test_spreadsheet import BINS, GRID, NETWORKS, SAMPLES, TABLES, build_workbook

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 80))
SHEET = {"decimal": ".", "sheet": "a"}
CALLS = [
    Call(io.read_table, GRID, layout="grid", columns=["Région", "oui", "non"], **SHEET),
    Call(io.read_samples, BINS["midpoints"], columns=["x"], counts="count", **SHEET),
    Call(io.read_network, NETWORKS["edges"], nodes="Ada,x\n", columns=["source", "target"]),
    Call(io.read_alignment, FASTA),
    Call(io.as_alignment, {"a": "ACGT", "b": "AC-T"}),
]
READERS = {
    io.read_table: TABLES,
    io.read_samples: SAMPLES | BINS,
    io.read_network: NETWORKS,
    io.read_alignment: SPELLINGS,
}
PIECES = [
    *',;\t\n" .-0#(>\\é\0',
    "",
    "",
    "",
    "Total",
    "1e999",
    "1e308",
    "\n\n",
    "n",
    "NA",
    "9" * 30,
]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_no_function_is_left_out():
    assert list_untested_functions(io, CALLS) == []


def is_read(read, content):
    """A refusal must be a plain ValueError, and not one of pandas' or the codecs'."""
    try:
        return bool(repr(read(BytesIO(content))))
    except Exception as error:
        if not (
            isinstance(error, ValueError) and _is_raised_by_package(error.__context__ or error)
        ):
            error.add_note(repr(content))
            raise
        return False


@pytest.mark.parametrize("read", READERS)
def test_damaged_text(read):
    rng, readable = random.Random(0), 0
    for _ in range(ROUNDS):
        letters = list(rng.choice(list(READERS[read].values()))[:500])
        for _ in range(rng.randint(1, 4)):
            offset = rng.randrange(len(letters) + 1)
            letters[offset : offset + rng.choice([0, 1, 1, 6, 20])] = rng.choice(PIECES)
        readable += is_read(
            read, "".join(letters).encode(rng.choice(["utf-8", "cp1252"]), "ignore")
        )
    assert 0 < readable < ROUNDS


@pytest.mark.parametrize("read", READERS)
def test_files_without_data(read):
    book = build_workbook(a=[[1, 2]]).getvalue()
    cut_short = [book[:200], gzip.compress(GRID.encode())[:-9], b"\xd0\xcf\x11\xe0" + bytes(600)]
    for content in [b"", b"\n", b"\xef\xbb\xbf", b",,\n,,", b'"', b">", b"0 0\n", *cut_short]:
        if read is not io.read_alignment and content in (b'"', b">", b"0 0\n"):
            is_read(read, content)
        else:
            assert not is_read(read, content), content


def test_the_size_limit_holds_after_unzipping(monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    whole, pieces = gzip.compress(b"1,2\n" * 1000), gzip.compress(b"1,2\n" * 100) * 10
    for content in (b"1,2\n" * 1000, whole, pieces):
        with pytest.raises(TooLarge, match="larger than the limit"):
            io.read_table(BytesIO(content))


def test_a_gzip_file_past_the_limit_is_not_unzipped():
    with pytest.raises(TooLarge, match="gzip"):
        io.read_table(BytesIO(gzip.compress(b"1,2")[:-4] + (2**31).to_bytes(4, "little")))
