"""Slow, so `make binder-check` runs it and `make test` does not."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.browser.lab import launch_lab

ROOT = Path(__file__).parents[2]
USE_EVERY_EXPLORER = """
import contextlib
import algstat_widgets as aw

for explorer_class in aw.widgets.catalog():
    explorer = explorer_class()
    for preset in explorer_class.presets:
        explorer.preset(preset)
    for name, parameter in explorer_class.parameters().items():
        explorer.reset()
        for option in getattr(parameter, "options", ()):
            with contextlib.suppress(ValueError):  # some options need other data
                explorer.update(**{name: option})
"""


def test_binder_steps_give_a_working_course(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    bin_directory = tmp_path / "env" / "bin"
    environment = os.environ | {"PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}"}
    environment["NUMBA_CACHE_DIR"] = str(cache := tmp_path / "cache")
    pip = [bin_directory / "python", "-m", "pip"]
    for command in (
        [*pip, "install", "--quiet", "-r", "binder/requirements.txt"],
        ["bash", "binder/postBuild"],
        [*pip, "check"],
    ):
        subprocess.run(command, cwd=ROOT, env=environment, check=True)

    compiled = set(cache.rglob("*.nbc"))
    explorer_command = [
        ROOT / "binder" / "start",
        bin_directory / "python",
        "-c",
        USE_EVERY_EXPLORER,
    ]
    subprocess.run(explorer_command, cwd=tmp_path, env=environment, check=True)
    assert compiled
    assert set(cache.rglob("*.nbc")) == compiled, "an explorer triggered a compilation"

    with launch_lab([ROOT / "binder" / "start", bin_directory / "algstat-widgets"]) as lab:
        conflicting_kernel_directory = lab.course_directory.parent / "data" / "kernels" / "python3"
        conflicting_kernel_directory.mkdir(parents=True)
        spec = {"argv": ["false"], "display_name": "Another Python", "language": "python"}
        (conflicting_kernel_directory / "kernel.json").write_text(json.dumps(spec))
        copied = {path.name for path in lab.course_directory.iterdir()}
        assert copied == {path.name for path in ROOT.glob("notebooks/*.ipynb")}
        with lab.open_notebook("00_start_here.ipynb") as notebook:
            notebook.execute_command("notebook:run-all-cells")
            view = notebook.get_view(0)
            before = view.get_svg()
            view.drag_target("population", 60, 0)
            assert view.get_svg() != before
            assert str(tmp_path) in notebook.evaluate_repr("aw.__file__")
            assert notebook.errors == []
