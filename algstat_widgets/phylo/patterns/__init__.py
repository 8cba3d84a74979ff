"""Site patterns: the choice of taxa, pattern counts, and their validation."""
