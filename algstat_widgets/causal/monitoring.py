"""The progress monitor of a long search."""

from ..core.progress import ProgressMonitor


def monitor_search(
    method: str, seconds: float | None, remedy: str, unit: str, total: int | None = None
) -> ProgressMonitor:
    """Return a monitor whose advice after a timeout or an interruption is `remedy`."""
    timeout_advice = "" if seconds is None else " To wait longer, pass a larger seconds=."
    advice = f"To shorten it, {remedy}.{timeout_advice}"
    return ProgressMonitor(method, total, unit, seconds=seconds, advice=advice)
