"""The integer codes of the test statistics, shared by the kernels and their callers."""

PEARSON, LIKELIHOOD_RATIO, PROBABILITY = range(3)
