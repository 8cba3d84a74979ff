"""Uniform wording of hypothesis test outcomes in explorer captions."""

from ..core.formatting import format_probability
from ..sampling import TestResult
from ..sampling.significance import is_inconclusive

LEVEL = 0.05  # significance level


def format_pvalue(pvalue: float) -> str:
    """Format `pvalue` as "p = ...", or as "p < ..." if it is very small."""
    return f"p = {format_probability(pvalue, 2)}".replace("= <", "<")


def format_verdict(pvalue: float, hypothesis: str) -> str:
    """Return a sentence that states whether `pvalue` rejects `hypothesis` at `LEVEL`."""
    verb = "reject" if pvalue <= LEVEL else "do not reject"
    return f"The data {verb} {hypothesis} at the {LEVEL:.0%} level ({format_pvalue(pvalue)})."


def is_undecided(result: TestResult) -> bool:
    """Return whether a Monte Carlo test has too few draws for a decision at `LEVEL`."""
    return is_inconclusive(result, LEVEL)
