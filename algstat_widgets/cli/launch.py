"""Copy the course to a directory, and open it in JupyterLab."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# JupyterLab switches its favicon twice per explorer frame, and would refetch it without caching.
_FAVICON_CACHE_OPTION = "--ServerApp.static_immutable_cache=/static/favicons/"


def list_chapter_paths() -> list[Path]:
    """Return the notebooks' paths: inside an installed package, or next to it in a checkout."""
    installed_directory = _PACKAGE_DIRECTORY / "notebooks"
    directory = (
        installed_directory
        if installed_directory.is_dir()
        else _PACKAGE_DIRECTORY.parent / "notebooks"
    )
    return sorted(directory.glob("*.ipynb"))


def copy_course(directory: Path) -> list[Path]:
    """Copy the chapters missing from `directory`, and return the existing ones that differ."""
    directory.mkdir(parents=True, exist_ok=True)
    modified_paths = []
    for chapter in list_chapter_paths():
        destination, content = directory / chapter.name, chapter.read_bytes()
        try:
            with destination.open("xb") as file:
                file.write(content)
        except FileExistsError:
            if destination.read_bytes() != content:
                modified_paths.append(destination)
    return modified_paths


@contextmanager
def temporary_kernelspec() -> Iterator[dict[str, str]]:
    """Yield environment variables under which Jupyter's `python3` kernel is this interpreter.

    A kernelspec of that name in the user's home directory may belong to another interpreter.
    """
    spec = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Python 3 (algstat-widgets)",
        "language": "python",
    }
    with tempfile.TemporaryDirectory(prefix="algstat-widgets-") as data_directory:
        kernel_directory = Path(data_directory, "kernels", "python3")
        kernel_directory.mkdir(parents=True)
        (kernel_directory / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
        paths = filter(None, [data_directory, os.environ.get("JUPYTER_PATH")])
        yield os.environ | {"JUPYTER_PATH": os.pathsep.join(paths)}


def run_jupyterlab(directory: Path, lab_options: Sequence[str], should_warm_up: bool) -> int:
    """Run JupyterLab in `directory` until it exits, and return its exit status."""
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"--ServerApp.root_dir={directory}",
        _FAVICON_CACHE_OPTION,
    ]
    command += [f"--LabApp.default_url=/lab/tree/{list_chapter_paths()[0].name}", *lab_options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container; the token still protects the server
    warm_up_command = [sys.executable, "-P", "-m", "algstat_widgets.warm_up"]
    warm_up_process = subprocess.Popen(warm_up_command) if should_warm_up else None
    with (
        temporary_kernelspec() as environment,
        subprocess.Popen(command, env=environment) as lab_process,
    ):
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab handles SIGINT itself
        signal.signal(signal.SIGTERM, lambda *_: lab_process.terminate())
        exit_status = lab_process.wait()
    if warm_up_process:
        warm_up_process.kill()
        warm_up_process.wait()
    return exit_status
