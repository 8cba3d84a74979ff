"""Where in the space of branch lengths each method finds the true tree."""

from collections.abc import Mapping
from typing import override

import numpy as np

from ... import phylo
from ...core.formatting import format_count
from ...core.types import Array
from ...phylo.invariants import simulation_study
from ...plotting.charts import draw_heat_map
from ...view import Choice, Explorer, Integer, Picture, remembered

_LONG_LENGTHS, _SHORT_LENGTHS = np.linspace(1, 0.1, 10), np.linspace(0.02, 0.2, 10)
_MAX_DRAWS = 40
_PROCESSES = {
    "JC69": phylo.JC69,
    "K81": phylo.K81,
    "unequal rates": lambda: phylo.with_gamma("K80", 0.5),
    "drift to G and C": simulation_study.build_gc_drift_model,
}


class MethodMap(Explorer):
    """How often six methods find the true quartet, across the space of branch lengths.

    Leaves 1 and 3 have one length, and the other three branches another. Play adds replicates.

    Attributes
    ----------
    draws : int
        The number of simulated alignments for each cell.
    sites : int
        The length of each alignment.
    process : {"JC69", "K81", "unequal rates", "drift to G and C"}
        The simulated substitution process.
    """

    height = 470

    draws = Integer(8, 1, _MAX_DRAWS, "runs per cell")
    sites = Integer(1000, 100, 10**6, "sites", log=True)
    process = Choice(list(_PROCESSES), "process")

    presets = {
        "From the first run": {"draws": 1},
        "Long sequences": {"sites": 100_000},
        "Unequal rates": {"sites": 100_000, "process": "unequal rates"},
        "Drifting composition": {"sites": 100_000, "process": "drift to G and C"},
    }
    seconds_per_step = 0.15

    @override
    def advance(self) -> Mapping[str, object] | None:
        return {"draws": self.draws + 1} if self.draws < _MAX_DRAWS else None

    @remembered("sites", "process")
    def _start_simulation(self) -> tuple[simulation_study.RecoveryGrid, list[dict[str, Array]]]:
        """Return the simulation, and the list of its rates after each replicate so far."""
        simulation = simulation_study.RecoveryGrid(
            _LONG_LENGTHS, _SHORT_LENGTHS, self.sites, _PROCESSES[self.process](), rng=0
        )
        return simulation, [simulation.compute_rates(1)]

    @override
    def compute(self) -> dict[str, Array]:
        simulation, rates = self._start_simulation()
        while len(rates) < self.draws and self.has_time():
            rates.append(simulation.compute_rates(len(rates) + 1))
        return rates[: self.draws][-1]

    @override
    def draw(self, picture: Picture, result: dict[str, Array]) -> None:
        for index, (method, rates) in enumerate(result.items()):
            row, column = divmod(index, 3)
            box = 75 + 305 * column, 30 + 220 * row, 245, 172
            panel = draw_heat_map(picture, box, 2 * rates - 1, f"{method}: {rates.mean():.0%}")
            panel.y_axis("branches 1 and 3" * (not column), {0.5: "1", 5.5: "0.5", 9.5: "0.1"})
            if row:
                panel.x_axis("the other three", {0.5: "0.02", 4.5: "0.1", 9.5: "0.2"})
        runs = format_count(min(self.draws, len(self._start_simulation()[1])), "run")
        picture.caption = (
            f"After {runs}: blue where the true tree mostly won, and red where it lost."
        )
