"""Slow, so `make versions-check` runs it and `make test` does not.

Each case installs the committed package into a new environment, and runs tests there, without
the source tree. uv finds the interpreters.
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]
OLDEST, NEWEST = "3.14", "3.15"
ALL_TEST_PATHS = ["tests", "notebooks"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


class InstallCase(NamedTuple):
    python: str
    source: str
    tests: list[str]
    resolution: str = "highest"
    extra_requirements: tuple[str, ...] = ()
    front_end: str = "lab"


CASES = {
    # The browser tests run at the lowest versions in the last case.
    "lowest_versions": InstallCase(
        OLDEST, "wheel", [*ALL_TEST_PATHS, "--ignore=tests/browser"], "lowest-direct"
    ),
    "newest_python_and_notebook_7": InstallCase(
        NEWEST, "git", ALL_TEST_PATHS, extra_requirements=("notebook>=7",), front_end="notebook"
    ),
    # ipykernel 7.0.0 does not start on Python 3.14.
    "jupyterlab_4_4_with_ipykernel_7": InstallCase(
        OLDEST, "git", ["tests/browser"], "lowest-direct", ("ipykernel>=7.0.1",)
    ),
}


def run_uv(*arguments, **options):
    subprocess.run([sys.executable, "-m", "uv", "-q", *arguments], check=True, **options)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_course_runs(case, tmp_path):
    clone, python = tmp_path / "clone", tmp_path / "env" / "bin" / "python"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    run_uv("venv", "--python", case.python, tmp_path / "env")
    install = "pip", "install", "--python", python
    # Install the declared dependencies at their lowest or highest allowed versions.
    run_uv(
        *install,
        f"--resolution={case.resolution}",
        "-r",
        clone / "pyproject.toml",
        *case.extra_requirements,
    )
    run_uv("build", "--wheel", clone)
    source = f"git+{ROOT.as_uri()}" if case.source == "git" else next(clone.glob("dist/*.whl"))
    run_uv(*install, source, *PROJECT["optional-dependencies"]["test"])
    (clone / "algstat_widgets").rename(clone / "source")  # so that it cannot be imported

    environment = os.environ | {"FRONT_END": case.front_end, "REQUIRE_BROWSER": "1"}
    environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
    # The stored outputs are those of the newest libraries, so here the chapters need only run.
    options = "--nbval-lax --nbval-current-env --dist loadscope --import-mode importlib"
    command = [python, "-m", "pytest", "-q", "-n", "2", "-o", f"addopts={options}", *case.tests]
    subprocess.run(command, cwd=clone, env=environment, check=True)
