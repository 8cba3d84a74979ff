"""Make the start system for three Gaussians: `python scripts/three_gaussians.py`.

Monodromy runs until it finds nothing new; it is not told how many solutions to expect.
"""

import numpy as np

from algstat_widgets.algebra.systems import find_start_system
from algstat_widgets.mixtures.equations import THREE_GAUSSIANS_PATH, build_moment_system
from algstat_widgets.mixtures.family import Family

SEED = 0

if __name__ == "__main__":
    start = find_start_system(build_moment_system(Family(3)), rng=SEED)
    np.savez(THREE_GAUSSIANS_PATH, parameters=start.parameters, points=start.points)
    print(f"Stored {start.degree} solutions in {THREE_GAUSSIANS_PATH.name}")
