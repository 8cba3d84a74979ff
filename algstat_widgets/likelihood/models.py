"""Standard models. They are cached, so that each start system is computed once."""

import itertools
import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..algebra.systems.circuit import Node
from ..core.types import Array
from ..core.validation import as_finite, as_integer
from .model import MAX_DIMENSION, MAX_OUTCOMES, Model


def binomial(tosses: int, bias: Any) -> list[Any]:
    """Compute the probabilities of a binomial distribution.

    Parameters
    ----------
    tosses : int
        The number of trials.
    bias : float or symbol
        The probability of heads.

    Returns
    -------
    list
        The probabilities of 0, 1, …, `tosses` heads.
    """
    return [math.comb(tosses, i) * bias**i * (1 - bias) ** (tosses - i) for i in range(tosses + 1)]


@cache
def hardy_weinberg() -> Model:
    """Return the Hardy–Weinberg model, which has ML degree 1.

    Returns
    -------
    Model
        The genotypes with two, one and no copies of an allele of frequency θ.
    """
    return Model(lambda theta: binomial(2, 1 - theta), ["theta"], bounds=(0, 1))


@cache
def grouped_tosses() -> Model:
    """Return a model of four tosses of one coin with grouped outcomes, which has ML degree 6.

    Returns
    -------
    Model
        The outcomes are: all tosses equal, one head, and two or three heads.
    """

    def compute_probabilities(theta: Node) -> list[Node]:
        p = binomial(4, theta)
        return [p[0] + p[4], p[1], p[2] + p[3]]

    return Model(compute_probabilities, ["theta"], bounds=(0, 1))


@cache
def coins(tosses: int = 4) -> Model:
    """Return the mixture of two binomial distributions, which has ML degree 12 for four tosses.

    Parameters
    ----------
    tosses : int
        The number of tosses of the unobserved coin, from 1 to 12.

    Returns
    -------
    Model
        The number of heads, with the mixing weight and the biases s and t as parameters.
    """
    tosses = as_integer(tosses, "tosses", 1, 12)

    def compute_probabilities(weight: Node, s: Node, t: Node) -> list[Node]:
        pairs = zip(binomial(tosses, s), binomial(tosses, t), strict=True)
        return [weight * first + (1 - weight) * second for first, second in pairs]

    return Model(compute_probabilities, ["weight", "s", "t"], bounds=(0, 1))


@cache
def low_rank(rows: int, columns: int, rank: int) -> Model:
    """Return the model of two-way tables of bounded rank.

    For rank 2, the ML degree is 10 for 3×3 tables, 26 for 3×4 and 191 for 4×4.

    Parameters
    ----------
    rows : int
        The number of rows.
    columns : int
        The number of columns.
    rank : int
        The maximum rank.

    Returns
    -------
    Model
        The model, whose dimension must be at most 14.
    """
    rows, columns = as_integer(rows, "rows", 2, 15), as_integer(columns, "columns", 2, 15)
    rank = as_integer(rank, "rank", 1, min(rows, columns))
    left_count, dimension = (rows - rank) * rank, rank * (rows + columns - rank) - 1
    if dimension > MAX_DIMENSION:
        raise ValueError(f"The model has dimension {dimension}; the limit is {MAX_DIMENSION}.")
    # With a generic basis, the chart also covers tables with equal rows or other patterns.
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(rows, rows)))[0]

    def compute_probabilities(*x: Node) -> Array:
        left_factor = np.vstack([np.eye(rank), np.array(x[:left_count], object).reshape(-1, rank)])
        return basis @ left_factor @ np.array([1, *x[left_count:]], object).reshape(rank, columns)

    return Model(compute_probabilities, [f"x{i + 1}" for i in range(dimension)])


def independence(rows: int = 2, columns: int = 2) -> Model:
    """Return the independence model of two variables, which has ML degree 1.

    Parameters
    ----------
    rows : int
        The number of rows.
    columns : int
        The number of columns.

    Returns
    -------
    Model
        The tables of rank one.
    """
    return low_rank(rows, columns, 1)


def toric(matrix: ArrayLike, scaling: ArrayLike | None = None) -> Model:
    """Return the log-linear model with pⱼ proportional to scalingⱼ · ∏ᵢ tᵢ^matrix[i, j].

    Parameters
    ----------
    matrix : array_like of int
        The exponents, with one column for each outcome.
    scaling : array_like, optional
        One factor for each outcome. By default all are 1.

    Returns
    -------
    Model
        The model, with the parameters t1, t2, ….
    """
    powers = as_finite(matrix, "The entries of the matrix")
    if powers.ndim != 2 or (powers % 1).any() or max(powers.shape) > MAX_OUTCOMES:
        raise ValueError(
            f"matrix must be an integer matrix with at most {MAX_OUTCOMES} rows and columns."
        )
    factors = np.ones(powers.shape[1]) if scaling is None else as_finite(scaling, "The scalings")
    if factors.shape != powers.shape[1:]:
        raise ValueError(
            f"scaling must have one entry for each column: expected shape {powers.shape[1:]}, "
            f"got {factors.shape}."
        )

    def compute_probabilities(*t: Node) -> list[Node | float]:
        return [
            factor * math.prod(base**power for base, power in zip(t, column, strict=True))
            for factor, column in zip(factors.tolist(), powers.T.tolist(), strict=True)
        ]

    return Model(compute_probabilities, [f"t{i + 1}" for i in range(len(powers))])


@cache
def binary_cycle(length: int = 4) -> Model:
    """Return the graphical model of a cycle of binary variables; the 4-cycle has ML degree 13.

    Parameters
    ----------
    length : int
        The number of variables, from 3 to 6.

    Returns
    -------
    Model
        The model, with one outcome for each joint state.
    """
    length = as_integer(length, "length", 3, 6)
    states = np.array(list(itertools.product([0, 1], repeat=length))).T
    return toric(np.vstack([states, states * np.roll(states, 1, axis=0)]))
