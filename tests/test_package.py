import subprocess
import sys


def list_modules_loaded_by(code):
    script = f"import sys, algstat_widgets as aw; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_import_loads_no_dependencies():
    assert not list_modules_loaded_by("pass") & {"numpy", "matplotlib", "ipywidgets"}


def test_main_explorers_import_neither_numba_nor_pyplot():
    names = ["HardyWeinberg", "Independence", "PearsonMixture", "Faithfulness", "LakeInvariants"]
    code = f"[getattr(aw.widgets, name)().export('png', dpi=20) for name in {names}]"
    assert not list_modules_loaded_by(code) & {"numba", "matplotlib.pyplot", "sympy", "scipy.stats"}
