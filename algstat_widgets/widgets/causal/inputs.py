"""Parameters that hold a graph or a table of measurements."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, override

from ...causal import Edge, Graph, as_cases, as_dag
from ...causal.cases import Cases, require_continuous
from ...causal.graph import GraphLike
from ...data.provenance import Provenance, get_provenance
from ...io.formats import Format
from ...io.text import Source
from ...view import Data, Explorer, Parameter
from ...view.forms import Option
from ..columns import require_column_limit

_CASES = Format(
    "read_samples",
    "One row per case and one column per variable: CSV, TSV or Excel",
    "dose,response\n0.5,4.2\n1.5,5.1\n…",
)
_TYPES = Option("column types", kind="pairs", placeholder="auto, or age: ordinal")


def _require_size(size: int, sizes: range, noun: str) -> None:
    if size not in sizes:
        expected = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
        raise ValueError(
            f"This explorer draws {expected} {noun}, not {size}. "
            "The functions in aw.causal take others."
        )


class GraphParameter(Parameter[Graph]):
    """A graph that is entered as text. Its nodes are strings, in alphabetical order."""

    def __init__(
        self,
        default: str,
        label: str,
        sizes: range,
        read: Callable[[GraphLike], Graph] = as_dag,
        *,
        mode: str | None = None,
    ) -> None:
        super().__init__(default, label, mode=mode)
        self._sizes, self._read = sizes, read

    @override
    def convert(self, value: GraphLike) -> Graph:
        graph = self._read(value)
        _require_size(len(graph.nodes), self._sizes, "nodes")
        edges = (Edge(str(edge.source), str(edge.target), *edge[2:]) for edge in graph.edges)
        roles = {role: list(map(str, nodes)) for role, nodes in graph.roles._asdict().items()}
        return Graph(edges, sorted(map(str, graph.nodes))).annotate(
            kind=graph.kind, positions=None, **roles
        )

    @override
    def code(self, value: Graph) -> str:
        return repr(str(value))

    @override
    def control(self, explorer: Explorer) -> dict[str, Any]:
        return {"kind": "text", "value": str(self.get(explorer))}


@dataclass(frozen=True, eq=False, repr=False)
class _FileCases(Cases):
    provenance: Provenance | None = None


class CasesData(Data[Cases]):
    """Cases with a number of columns in `sizes`.

    With `categories`, all column types are accepted, and a file's text columns are kept. Without
    it, the columns must be continuous.
    """

    def __init__(
        self, load: Callable[[], object], sizes: range, mode: str, *, categories: bool = False
    ) -> None:
        super().__init__(load, self._check_cases, mode=mode, file=_CASES)
        self._sizes, self._categories = sizes, categories

    def _check_cases(self, data: object) -> Cases:
        cases = as_cases(data)
        _require_size(len(cases.nodes), self._sizes, "columns")
        if cases.size < len(cases.nodes) + 2:
            raise ValueError(
                "This explorer needs at least two more rows than columns, but there are "
                f"{cases.size} rows and {len(cases.nodes)} columns."
            )
        if not self._categories:
            require_continuous(cases, "This explorer")
        return cases

    @property
    def options(self) -> Mapping[str, Option]:
        """The options of the file, with the column types."""
        return {**super().options, "types": _TYPES}

    @override
    def read_content(self, source: Source, **options: Any) -> Cases:
        """Pass `types` and `weights` to `as_cases`, and the other options to `read_samples`."""
        types, weights = options.pop("types", None), options.pop("weights", None)
        content = super().read_content(source, **{"categories": self._categories, **options})
        if len(getattr(content, "columns", ())) < 2:
            _require_size(1, self._sizes, "columns")
        require_column_limit(content, self._sizes[-1] + bool(weights))
        cases = as_cases(content, types=types, weights=weights)
        notes = getattr(get_provenance(content), "notes", ())
        notes += (f"cases counted by {weights}",) * bool(weights)
        return _FileCases(**vars(cases), provenance=Provenance(repr(cases), notes))

    @override
    def code(self, value: Cases) -> str:
        return self.name
