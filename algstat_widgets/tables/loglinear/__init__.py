"""Log-linear models: designs, fits and moves."""
