"""The result type of hypothesis tests, null distributions and MCMC diagnostics."""

from .chains import NotMixed, effective_size, r_hat
from .null import NullDistribution
from .result import TestResult

__all__ = ["NotMixed", "NullDistribution", "TestResult", "effective_size", "r_hat"]
