"""The base class of causal models: named nodes, interventions and sampling."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_count
from ...core.types import Array, Seed
from ...core.validation import as_integer, as_number
from ..graph import Node
from ..messages import format_unknown_node_error

if TYPE_CHECKING:
    import pandas as pd

MAX_SAMPLED_VALUES = 5 * 10**8


class CausalModel:
    """Base class of causal models. A subclass sets `nodes` and implements `_draw_values`.

    Attributes
    ----------
    nodes : tuple[Node, ...]
        All nodes.
    latent : tuple[Node, ...]
        The nodes that `sample` omits.
    """

    nodes: tuple[Node, ...]
    latent: tuple[Node, ...] = ()

    @property
    def observed(self) -> tuple[Node, ...]:
        """The nodes that the graph does not declare latent."""
        latent = set(self.latent)
        return tuple(node for node in self.nodes if node not in latent)

    def _draw_values(self, size: int, generator: np.random.Generator) -> Mapping[Node, Array]:
        raise NotImplementedError

    def sample(self, size: int, *, rng: Seed = None) -> pd.DataFrame:
        """Draw independent cases from the model.

        Parameters
        ----------
        size : int
            The number of cases.
        rng : Seed
            A seed or a generator.

        Returns
        -------
        pd.DataFrame
            One column per observed node.

        Raises
        ------
        TooLarge
            If `size` times the number of nodes exceeds 5 × 10⁸.
        """
        import pandas as pd

        size = as_integer(size, "size", 1)
        if size * max(len(self.nodes), 1) > MAX_SAMPLED_VALUES:
            raise TooLarge(
                f"A sample holds at most {MAX_SAMPLED_VALUES:,} values, not {size:,} cases of "
                f"{format_count(len(self.nodes), 'node')}. Draw it in batches."
            )
        values = self._draw_values(size, np.random.default_rng(rng))
        return pd.DataFrame({node: values[node] for node in self.observed}, index=range(size))

    def _validate_assignment[T](
        self, settings: Mapping[Node, T], description: str
    ) -> dict[Node, T]:
        """Return `settings` as a dict on known nodes. `description` names the keys in errors."""
        if not isinstance(settings, Mapping):
            raise ValueError(
                f"Give each {description} a value, as in {{'X': 1}}, not {settings!r}."
            )
        for node in settings:
            if node not in self.nodes:
                raise ValueError(format_unknown_node_error(description, node, self.nodes))
        return dict(settings)

    def _validate_intervention(
        self, settings: Mapping[Node, float], variance: float
    ) -> tuple[dict[Node, float], float]:
        given = self._validate_assignment(settings, "intervention target")
        values = {node: as_number(value, f"The value of {node}") for node, value in given.items()}
        return values, as_number(variance, "variance", 0)
