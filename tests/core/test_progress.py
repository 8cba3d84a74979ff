import time

import numba
import pytest

from algstat_widgets.core import jit  # noqa: F401 (registers the compilation timer)
from algstat_widgets.core.errors import TooLarge
from algstat_widgets.core.progress import CLOCK, ProgressMonitor, check_deadlines


def test_compilation_time_is_excluded_from_the_clock():
    wall_start, clock_start = time.monotonic(), CLOCK.get_time()
    assert numba.njit(lambda value: value + 1)(1) == 2
    assert CLOCK.get_time() - clock_start < (time.monotonic() - wall_start) / 2


def test_outer_deadline_applies_inside_an_inner_one_and_ends_with_its_block():
    with (
        ProgressMonitor("Outer", seconds=0, advice=""),
        ProgressMonitor("Inner", seconds=None, advice=""),
    ):
        check_deadlines()
        time.sleep(0.02)
        with pytest.raises(TooLarge, match="Outer took more than 0 seconds"):
            check_deadlines()
    check_deadlines()
