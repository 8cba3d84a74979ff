"""Hardy–Weinberg equilibrium."""
