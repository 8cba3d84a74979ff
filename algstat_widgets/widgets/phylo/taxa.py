"""An explorer parameter that selects four taxa of the explorer's `data`."""

from collections.abc import Mapping
from typing import Any, override

from ...core.formatting import truncate_text
from ...io import Alignment
from ...phylo.patterns.taxa import as_four_taxa
from ...view import Explorer, Parameter

DEFAULT_PRIMATES = ("Homo_sapiens", "Gorilla", "Macaca_fuscata", "Lemur_catta")


class FourTaxa(Parameter[tuple[str, ...] | None]):
    """Four taxon names. None means human, gorilla, macaque and lemur, or else the first four."""

    def __init__(self, *, mode: str | None = None) -> None:
        super().__init__(None, "taxa 1 to 4", mode=mode)

    @override
    def convert(self, value: Any) -> tuple[str, ...] | None:
        return None if value is None else as_four_taxa(value)

    @staticmethod
    def resolve(taxa: tuple[str, ...] | None, data: Alignment) -> tuple[str, ...]:
        """Return `taxa`, or the default four taxa of `data` if it is None."""
        return taxa or (
            DEFAULT_PRIMATES if set(DEFAULT_PRIMATES) <= set(data.names) else data.names[:4]
        )

    @override
    def control(self, explorer: Explorer) -> dict[str, Any]:
        return {
            "kind": "choices",
            "slots": ["1", "2", "3", "4"],
            "options": [[name, truncate_text(name, 40)] for name in explorer.data.names],
            "value": list(self.resolve(self.get(explorer), explorer.data)),
        }

    @override
    def from_control(self, explorer: Explorer, entered: Any) -> list[str]:
        slot, name = entered
        taxa = self.resolve(self.get(explorer), explorer.data)
        swap = {name: taxa[slot], taxa[slot]: name}
        return [swap.get(taxon, taxon) for taxon in taxa]


class AlignmentExplorer(Explorer):
    """An explorer with `data` and `taxa`."""

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        # New data reset the selected taxa.
        return {"taxa": None} if "data" in values else {}
