"""The kinds of file that an explorer's `Data(file=...)` can name."""

from typing import NamedTuple


class Format(NamedTuple):
    """The name of a reader in `aw.io`, a description of its files, and a short example."""

    reader: str
    about: str
    example: str


TABLE = Format(
    "read_table",
    "A table of counts, or one row per case: CSV, TSV or Excel",
    "Smokes,cough,none\nyes,12,5\nno,7,21",
)
SAMPLES = Format(
    "read_samples",
    "Measurements in columns, or bins with counts: CSV, TSV or Excel",
    "length\n4.2\n5.1\n…",
)
NETWORK = Format(
    "read_network",
    "An edge list or an adjacency matrix in CSV, TSV or Excel, or GraphML",
    "source,target\nAda,Bo\nBo,Cy",
)
ALIGNMENT = Format(
    "read_alignment", "Aligned DNA: FASTA, PHYLIP, NEXUS or Clustal", ">human\nACGT…\n>chimp\nACGT…"
)
