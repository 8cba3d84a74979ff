"""Bundled data sets. Each function's docstring gives the credit; `docs/data.md` lists them all."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from ..io import Alignment
    from ..mixtures import Sample
    from ..tables import Table

__all__ = [
    "berkeley",
    "birthdays",
    "crabs",
    "hair_eye",
    "hair_eye_sex",
    "karate_club",
    "mn_blood_groups",
    "monks",
    "old_faithful",
    "primates",
    "sachs",
    "titanic",
    "yeasts",
]

_DATA_DIRECTORY = Path(__file__).parent / "files"


def _read_frame(filename: str) -> pd.DataFrame:
    import pandas as pd

    return pd.read_csv(_DATA_DIRECTORY / filename)


@cache
def _read_table(filename: str) -> Table:
    from ..tables import as_table

    return as_table(_read_frame(filename))


def mn_blood_groups() -> dict[str, int]:
    """Load the MN blood groups of 1,000 people.

    Returns
    -------
    dict of str to int
        Counts of the genotypes "MM", "MN" and "NN".

    References
    ----------
    Hedrick, Genetics of Populations.
    """
    return {"MM": 298, "MN": 489, "NN": 213}


def hair_eye_sex() -> Table:
    """Load the hair colour, eye colour and sex of 592 students.

    Returns
    -------
    Table
        Three-way contingency table.

    References
    ----------
    Snee (1974), from R's `datasets`.
    """
    return _read_table("hair_eye_sex.csv")


def hair_eye() -> Table:
    """Load the eye colour and hair colour of 592 students.

    Returns
    -------
    Table
        4×4 contingency table of eye colour by hair colour.

    References
    ----------
    Snee (1974), from R's `datasets`.
    """
    return hair_eye_sex().margin("Eye", "Hair")


def birthdays() -> Table:
    """Load the months of birth and death of 82 descendants of Queen Victoria.

    Returns
    -------
    Table
        12×12 contingency table of birth month by death month.

    References
    ----------
    As used by Diaconis and Sturmfels (1998).
    """
    from ..tables import Table

    table = _read_table("birthdays.csv")
    return Table(table.counts, ["Birth", "Death"], table.levels)


def berkeley() -> Table:
    """Load 4,526 applications to six Berkeley graduate departments in 1973.

    Returns
    -------
    Table
        2×2×6 contingency table of outcome, gender and department.

    References
    ----------
    Bickel, Hammel and O'Connell (1975), from R's `datasets`.
    """
    return _read_table("ucb_admissions.csv")


def titanic() -> Table:
    """Load the class, sex, age and survival of 2,201 people on the Titanic.

    Returns
    -------
    Table
        Four-way contingency table.

    References
    ----------
    Dawson (1995), from R's `datasets`.
    """
    return _read_table("titanic.csv")


def crabs() -> Sample:
    """Load the ratio of forehead breadth to body length of 1,000 Naples crabs.

    Returns
    -------
    Sample
        Midpoints and counts of 29 bins.

    References
    ----------
    Measured by Weldon; published by Pearson (1894).
    """
    from ..mixtures import Sample

    counts = [1, 3, 5, 2, 7, 10, 13, 19, 20, 25, 40, 31, 60, 62, 54]
    counts += [74, 84, 86, 96, 85, 75, 47, 43, 24, 19, 9, 5, 0, 1]
    midpoints = (0.5775 + 0.004 * np.arange(1, 30)).round(4)
    return Sample(midpoints, np.array(counts), "forehead breadth / body length")


def old_faithful() -> pd.DataFrame:
    """Load 272 eruptions of the Old Faithful geyser.

    Returns
    -------
    pandas.DataFrame
        Eruption durations and waiting times between eruptions, in minutes.

    References
    ----------
    Azzalini and Bowman (1990), from R's `datasets`.
    """
    return _read_frame("old_faithful.csv")


@cache
def primates() -> Alignment:
    """Load mitochondrial DNA from 12 primates.

    Returns
    -------
    Alignment
        12 sequences of 898 sites.

    References
    ----------
    Hayasaka, Gojobori and Horai (1988), Mol. Biol. Evol. 5:626, as distributed with MrBayes.
    """
    from ..io import read_alignment

    return read_alignment(_DATA_DIRECTORY / "primates.nex")


def sachs() -> pd.DataFrame:
    """Load measurements of 11 signalling molecules in single cells, under nine conditions.

    Returns
    -------
    pandas.DataFrame
        One row per cell. In the column "condition", "cd3cd28" is the observational one.

    References
    ----------
    Sachs, Perez, Pe'er, Lauffenburger and Nolan (2005), Science 308:523, as distributed with the
    Causal Discovery Toolbox.
    """
    return _read_frame("sachs.csv")


def karate_club() -> nx.Graph:
    """Load 78 friendships among the 34 members of a karate club.

    Returns
    -------
    networkx.Graph
        The node attribute "group" is the side that the member took when the club split.

    References
    ----------
    Zachary (1977), from networkx, without its edge weights.
    """
    import networkx as nx

    club, graph = nx.karate_club_graph(), nx.Graph()
    graph.add_nodes_from((node, {"group": side}) for node, side in club.nodes(data="club"))
    graph.add_edges_from(club.edges)
    return graph


def monks() -> nx.DiGraph:
    """Load the liking relation among 18 monks.

    Returns
    -------
    networkx.DiGraph
        An edge u → v means that u likes v. The node attribute "group" is the faction.

    References
    ----------
    Sampson (1968), from R's `ergm`.
    """
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(
        (name, {"group": group}) for name, group in _read_frame("sampson_nodes.csv").values
    )
    graph.add_edges_from(_read_frame("sampson_edges.csv").values)
    return graph


@cache
def yeasts() -> Alignment:
    """Load 106 genes from seven Saccharomyces yeasts and Candida albicans.

    Returns
    -------
    Alignment
        8 sequences of 127,026 sites.

    References
    ----------
    Rokas, Williams, King and Carroll (2003), Nature 425:798, from R's `phangorn`.
    """
    from ..io import read_alignment

    return read_alignment(_DATA_DIRECTORY / "yeast.fasta.gz")
