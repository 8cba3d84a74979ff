"""Models for tables of counts: Hardy–Weinberg equilibrium, log-linear models and exact tests."""

from ..data.genotypes import Genotypes
from .fibers.exact import exact_test
from .fibers.fiber import Fiber, fiber
from .genetics.genotypes import as_genotypes
from .genetics.hardy_weinberg import (
    GenotypeFit,
    fit_hardy_weinberg,
    genotype_probabilities,
    hardy_weinberg_invariant,
    sample_genotypes,
)
from .genetics.many_alleles import hardy_weinberg_model, hardy_weinberg_test
from .loglinear.fit import LogLinearFit
from .loglinear.independence import (
    fit_independence,
    independence_test,
    minors,
    odds_ratio,
    subtables,
    two_by_two,
)
from .loglinear.model import LogLinearModel
from .loglinear.moves import move_kinds
from .table import Table, as_table

__all__ = [
    "Fiber",
    "GenotypeFit",
    "Genotypes",
    "LogLinearFit",
    "LogLinearModel",
    "Table",
    "as_genotypes",
    "as_table",
    "exact_test",
    "fiber",
    "fit_hardy_weinberg",
    "fit_independence",
    "genotype_probabilities",
    "hardy_weinberg_invariant",
    "hardy_weinberg_model",
    "hardy_weinberg_test",
    "independence_test",
    "minors",
    "move_kinds",
    "odds_ratio",
    "sample_genotypes",
    "subtables",
    "two_by_two",
]
