import os

import psutil
import pytest

os.environ["TQDM_DISABLE"] = "1"  # on a slow day, a bar would differ from the stored output

KERNEL_MEGABYTES = 500  # on Binder, several open chapters share 1 to 2 GB


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """After each cell of a chapter, check the memory of its kernel."""
    outcome = yield
    if item.path.suffix == ".ipynb":
        kernel = psutil.Process(item.parent.kernel.km.provisioner.pid)
        assert kernel.memory_info().rss / 2**20 < KERNEL_MEGABYTES
    return outcome
