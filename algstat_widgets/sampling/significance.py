"""Comparison of a Monte Carlo p-value with a significance level."""

from .result import TestResult


def is_inconclusive(result: TestResult, level: float) -> bool:
    """Return whether more draws could plausibly move the p-value to the other side of `level`.

    That is so with fewer than `2 / level` draws, or within two standard errors of `level`.
    """
    assert result.null is not None
    return len(result.null) < 2 / level or abs(result.pvalue - level) < 2 * result.stderr
