import subprocess
import sys

CALLER = """
from algstat_widgets.core.jit import kernel
from .callee import get_offset

@kernel
def add_offset(value):
    return value + get_offset()
"""
CALLEE = """
from algstat_widgets.core.jit import kernel
from . import constants

@kernel
def get_offset():
    return constants.OFFSET
"""
SCRIPT = """
from package.caller import add_offset
print(add_offset(1), sum(add_offset.stats.cache_hits.values()))
"""


def test_cache_is_reused_until_an_indirectly_imported_file_changes(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)

    def run_with_offset(offset):
        (package / "constants.py").write_text(f"OFFSET = {offset}")
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert run_with_offset(10) == ["11", "0"]
    assert run_with_offset(10) == ["11", "1"]
    assert run_with_offset(20) == ["21", "0"]
