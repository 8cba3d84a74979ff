"""A digest of the sources that can affect a module's compiled kernels."""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

# numba freezes only globals, so imports inside functions cannot affect a kernel.
_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _find_imported_files(path: Path, source: bytes) -> Iterator[Path]:
    for dots, module, names in _RELATIVE_IMPORT.findall(source):
        target = path.parents[len(dots) - 1].joinpath(*module.decode().split("."))
        if not target.is_dir():
            yield target.with_suffix(".py")
            continue
        for name in re.findall(r"(\w+)(?: as \w+)?", names.decode()):
            submodule = target / f"{name}.py"
            yield submodule if submodule.exists() else target / "__init__.py"


@cache
def compute_source_digest(path: Path) -> bytes:
    """Hash the file at `path` and every file that it reaches by module-level relative imports."""
    sources: dict[Path, bytes] = {}
    pending_paths = [path]
    while pending_paths:
        if (current_path := pending_paths.pop()) not in sources:
            sources[current_path] = source = current_path.read_bytes()
            pending_paths += _find_imported_files(current_path, source)
    return sha256(b"\0".join(sorted(sources.values()))).digest()
