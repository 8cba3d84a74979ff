"""The one result type of every hypothesis test."""

from dataclasses import dataclass
from typing import Any, override

from ..core.formatting import format_number, format_probability
from ..core.report import Report, Summary
from .null import NullDistribution


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PValueResult(Report):
    """The base of every result that has one p-value.

    Attributes
    ----------
    pvalue : float
        The probability, under the null hypothesis, of a statistic at least as extreme.
    """

    pvalue: float

    def format_pvalue(self, digits: int = 4) -> str:
        """Format the p-value, with a bound in place of a value that underflows to 0.

        Parameters
        ----------
        digits : int
            The number of significant digits.

        Returns
        -------
        str
        """
        return format_probability(self.pvalue, digits)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TestResult(PValueResult):
    """The outcome of a hypothesis test.

    Attributes
    ----------
    pvalue
        The upper tail probability, with ties counted in full.
    title : str
        The name of the test.
    statistic_name : str
        The name of the test statistic.
    statistic : float
        Its observed value.
    method : str
        The source of `pvalue`: "enumeration" is exact, "independent draws" and "Metropolis walk"
        are sampled, and "asymptotic" is the χ² approximation.
    stderr : float
        The Monte Carlo standard error of a sampled p-value, and otherwise 0.
    lower_pvalue : float, optional
        The lower tail probability, with ties counted in full.
    midp : float, optional
        The mid-p-value, which counts half of the ties.
    asymptotic_pvalue : float, optional
        The p-value from the χ² approximation.
    draws : int, optional
        The number of sampled values of the statistic.
    steps : int, optional
        The number of Markov chain steps in the final round, after burn-in.
    effective_size : float, optional
        The effective sample size of the draws.
    df : int, optional
        The degrees of freedom.
    null : NullDistribution, optional
        The null distribution of the statistic.
    expected : Table, ndarray or NetworkFit, optional
        The fitted model, with the labels of the data.
    notes : tuple[str, ...]
        Remarks on the input and caveats about the result.
    """

    __test__ = False  # not a pytest class

    title: str
    statistic_name: str
    statistic: float
    method: str
    stderr: float = 0.0
    lower_pvalue: float | None = None
    midp: float | None = None
    asymptotic_pvalue: float | None = None
    draws: int | None = None
    steps: int | None = None
    effective_size: float | None = None
    df: int | None = None
    null: NullDistribution | None = None
    expected: Any = None
    notes: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether the p-value has neither sampling nor approximation error."""
        return self.method == "enumeration"

    @override
    def summary(self) -> Summary:
        method_text = f"exact, by {self.method}" if self.exact else self.method
        pvalue = format_probability(self.pvalue)
        if self.draws is not None:
            pvalue = f"{format_probability(self.pvalue, 3)} ± {format_number(self.stderr, 1)}"
            method_text = f"sampled, by {self.method}"
        rows = [(self.statistic_name, format_number(self.statistic, 6))]
        if self.df is not None:
            rows.append(("degrees of freedom", str(self.df)))
        rows.append(("p-value", f"{pvalue} ({method_text})"))
        if self.draws is not None:
            effective_text = (
                f", worth {self.effective_size:,.0f} independent ones" if self.steps else ""
            )
            rows.append(("draws", f"{self.draws:,}{effective_text}"))
        if self.midp is not None:
            rows.append(("mid-p-value", format_probability(self.midp)))
        if self.asymptotic_pvalue is not None:
            rows.append(("asymptotic p-value", format_probability(self.asymptotic_pvalue)))
        return Summary(self.title, rows, notes=self.notes)
