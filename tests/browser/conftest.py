import os

import pytest
from playwright.sync_api import expect

from tests.browser.lab import TIMEOUT_SECONDS, find_chromium, launch_lab

expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


@pytest.fixture(scope="module")
def lab():
    """Playwright keeps an event loop running, which must not outlive the browser tests."""
    if not find_chromium():
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("Chromium is missing")
    with launch_lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def shared_notebook(lab):
    with lab.open_notebook() as notebook:
        notebook.run_cell("import algstat_widgets as aw, ipywidgets")
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    yield shared_notebook
    errors, shared_notebook.errors[:] = list(shared_notebook.errors), []
    shared_notebook.execute_command("notebook:clear-all-cell-outputs")
    shared_notebook.evaluate_repr("ipywidgets.Widget.close_all()")
    assert errors == []
