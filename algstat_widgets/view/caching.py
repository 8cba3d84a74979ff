"""Caching of an explorer's slow work between frames."""

from collections.abc import Callable, Sequence
from typing import cast

from .model import ExplorerModel
from .state import CacheEntry

_EMPTY_ENTRY = CacheEntry([], 0, None)


def remembered[T](
    *names: str, stages: Sequence[object] = ()
) -> Callable[[Callable[..., T]], Callable[[ExplorerModel], T]]:
    """Cache the return value of an explorer's method until one of the named parameters changes.

    Parameters
    ----------
    *names : str
        The parameters that the value depends on.
    stages : sequence, optional
        Successive arguments of the method, such as increasing numbers of draws. The page shows the
        first stage at once and the later ones as they finish. Python code gets only the last.

    Returns
    -------
    callable
        A decorator. The decorated method takes no arguments.
    """
    stage_arguments: list[tuple[object, ...]] = [(stage,) for stage in stages] or [()]
    stage_count = len(stage_arguments)

    def decorate_method(method: Callable[..., T]) -> Callable[[ExplorerModel], T]:
        def get_cached_value(explorer: ExplorerModel) -> T:
            state = explorer.runtime_state
            key = [state.values[name] for name in names]
            cached_key, completed_count, value = state.cache.get(method, _EMPTY_ENTRY)
            if cached_key != key:
                completed_count = 0
            while completed_count < stage_count and (not completed_count or explorer.has_time()):
                completed_count = stage_count if state.time_budget is None else completed_count + 1
                value = method(explorer, *stage_arguments[completed_count - 1])
                state.cache[method] = CacheEntry(key, completed_count, value)
            return cast(T, value)

        return get_cached_value

    return decorate_method
