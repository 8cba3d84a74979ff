import json
import venv
from pathlib import Path

import numba
import pytest

from algstat_widgets import cli
from algstat_widgets.cli import check


def test_check_passes_in_this_environment(capsys):
    assert cli.main(["--check"]) == 0, capsys.readouterr().out


def test_check_prints_the_fix_for_each_failure(tmp_path, monkeypatch, capsys):
    spec = tmp_path / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": [str(tmp_path / "gone")], "display_name": "Old"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setattr(check.metadata, "requires", lambda _: ["numpy>=99", "not-there>=1"])
    assert cli.main(["--check"]) == 1
    printed = capsys.readouterr().out
    assert 'pip install "numpy>=99" "not-there>=1"' in printed
    assert "-m ipykernel install" in printed


def test_kernel_check_ignores_a_clone_in_the_working_directory(tmp_path, monkeypatch):
    venv.create(tmp_path / "bare")
    spec = tmp_path / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    argv = [str(next((tmp_path / "bare").glob("*/python*")))]
    spec.write_text(json.dumps({"argv": argv, "display_name": "Bare"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.chdir(Path(__file__).parents[2])
    with pytest.raises(check.CheckError, match="cannot import"):
        check.check_kernel()


def test_numba_error_for_a_missing_cache_directory_is_recognized():
    function_without_source_file = eval("lambda: 0")
    with pytest.raises(RuntimeError) as raised:
        numba.njit(cache=True)(function_without_source_file)
    assert check.is_cache_directory_error(raised.value)
    assert not check.is_cache_directory_error(RuntimeError("other"))
