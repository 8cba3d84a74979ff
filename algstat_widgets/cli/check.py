"""Installation checks. Each returns a status message, or raises `CheckError` with the fix."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from .launch import list_chapter_paths

_PYTHON = shlex.quote(sys.executable) if " " in sys.executable else sys.executable
_REINSTALL_COMMAND = f"In the clone, run: {_PYTHON} -m pip install --force-reinstall ."
_EXTENSIONS = {
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets",
    "anywidget": "anywidget",
}


class CheckError(Exception):
    """A failed check. `fix` is the instruction that resolves it."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.fix = fix


def _format_install_command(*requirements: str) -> str:
    return f"Run: {_PYTHON} -m pip install " + " ".join(
        f'"{requirement}"' for requirement in requirements
    )


def _parse_version(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def check_dependencies() -> str:
    """Check that each required distribution is installed at its minimum version or later."""
    requirements = [
        entry for entry in metadata.requires("algstat-widgets") or [] if ";" not in entry
    ]
    problems = {}
    for requirement in requirements:
        name, _, min_version = requirement.partition(">=")
        try:
            if _parse_version(installed_version := metadata.version(name)) < _parse_version(
                min_version
            ):
                problems[requirement] = f"{name} {installed_version} is too old"
        except metadata.PackageNotFoundError:
            problems[requirement] = f"{name} is missing"
    if problems:
        raise CheckError(", ".join(problems.values()), _format_install_command(*problems))
    return f"all {len(requirements)} are installed"


def check_course() -> str:
    """Check that the chapter notebooks are present."""
    if not list_chapter_paths():
        raise CheckError("the notebooks are missing", _REINSTALL_COMMAND)
    return f"{len(list_chapter_paths())} chapters"


def check_extensions() -> str:
    """Check that JupyterLab has the ipywidgets and anywidget extensions."""
    from jupyter_core.paths import jupyter_path

    directories = list(map(Path, jupyter_path("labextensions")))
    missing = [
        package
        for name, package in _EXTENSIONS.items()
        if not any((directory / name / "package.json").is_file() for directory in directories)
    ]
    if missing:
        install_command = _format_install_command(*missing)
        fix = f"{install_command} --force-reinstall --no-deps, and restart JupyterLab"
        raise CheckError(f"JupyterLab lacks the extension of {', '.join(missing)}", fix)
    return "JupyterLab has both"


def check_kernel() -> str:
    """Check that the registered `python3` kernel can import the package.

    The command supplies its own kernelspec, but JupyterHub and editors start the registered one.
    """
    from jupyter_client.kernelspec import KernelSpecManager

    program = KernelSpecManager().get_kernel_spec("python3").argv[0]
    python = sys.executable if re.fullmatch(r"python[\d.]*", program) else shutil.which(program)
    # -P keeps a clone in the working directory off `sys.path`.
    command = [str(python), "-P", "-c", "import algstat_widgets"]
    if not python or subprocess.run(command, capture_output=True, timeout=60).returncode:
        raise CheckError(
            f"Jupyter's python3 kernel runs {program}, which cannot import algstat_widgets",
            f"Start with algstat-widgets, or run: {_PYTHON} -m ipykernel install --user",
        )
    return "python3 can import the package"


def is_cache_directory_error(error: RuntimeError) -> bool:
    """Return whether numba found no cache directory. Only its message identifies that error."""
    return "cannot cache" in str(error)


def check_compiler() -> str:
    """Check that numba can compile and cache a kernel."""
    try:
        from ..tables import exact_test

        exact_test([[3, 1, 2], [1, 3, 2]], rng=0)
    except RuntimeError as error:
        if not is_cache_directory_error(error):
            raise
        raise CheckError(
            "numba has no writable cache directory", "Set NUMBA_CACHE_DIR to a writable directory"
        ) from None
    return "an exact test runs"


def check_export() -> str:
    """Check that an explorer can be drawn and exported."""
    from ..widgets import HardyWeinberg

    HardyWeinberg().export("pdf")
    return "an explorer exports a PDF"


CHECKS: dict[str, Callable[[], str]] = {
    "dependencies": check_dependencies,
    "course": check_course,
    "extensions": check_extensions,
    "kernel": check_kernel,
    "compiler": check_compiler,
    "pictures": check_export,
}


def run_checks() -> int:
    """Print a line for each check, and return the command's exit status."""
    print(f"Python {sys.version.split()[0]} at {sys.executable}")
    exit_status = 0
    for name, check in CHECKS.items():
        try:
            print(f"ok     {name}: {check()}", flush=True)
        except Exception as error:
            fix = error.fix if isinstance(error, CheckError) else _REINSTALL_COMMAND
            print(f"FAULT  {name}: {error}\n       {fix}", flush=True)
            exit_status = 1
    return exit_status
