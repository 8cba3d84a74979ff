"""Drive a real JupyterLab in Chromium. The tests, the benchmarks and the gallery share this."""

import ast
import contextlib
import itertools
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from io import BytesIO
from pathlib import Path

import nbformat
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",  # WebGL with no graphics card
]
LAB_OPTIONS = [
    "--no-warm-up",
    "--no-browser",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--LabApp.expose_app_in_browser=True",
    "--JupyterNotebookApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))
FRONT_END = os.environ.get("FRONT_END", "lab")  # or "notebook", where Notebook 7 is installed
TIMEOUT_SECONDS = int(os.environ.get("BROWSER_TIMEOUT_SECONDS", 60))  # raise it on a busy machine
SETTINGS = {
    "apputils-extension/notification": '{"fetchNews": "false"}',
    "notebook-extension/tracker": '{"windowingMode": "none"}',
}


def find_chromium():
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


class Notebook:
    """One open notebook, with every error that its page has logged."""

    def __init__(self, page):
        self.page, self.errors = page, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def execute_command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def control_kernel(self, action):
        """Call the kernel's `action`, which is "interrupt" or "restart"."""
        session = "jupyterapp.shell.currentWidget.sessionContext.session"
        self.page.evaluate(f"{session}.kernel.{action}()")

    def measure_kernel_megabytes(self):
        self.evaluate_repr("__import__('gc').collect()")
        return (
            psutil.Process(int(self.evaluate_repr("__import__('os').getpid()"))).memory_info().rss
            / 2**20
        )

    def measure_page_megabytes(self):
        """Return the size of the JavaScript heap after garbage collection."""
        devtools = self.page.context.new_cdp_session(self.page)
        devtools.send("HeapProfiler.collectGarbage")
        return devtools.send("Runtime.getHeapUsage")["usedSize"] / 2**20

    def run_cell(self, code, wait=True):
        """Run code in a new cell at the end, and return that cell."""
        self.page.evaluate(
            """(source) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const index = notebook.widgets.length;
                notebook.mode = "command"; // or an editor's cursor would go on blinking
                notebook.model.sharedModel.insertCell(index, { cell_type: "code", source });
                notebook.activeCellIndex = index;
            }""",
            code,
        )
        if wait:
            self.execute_command("notebook:run-cell")
        else:
            self.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
        cells = self.page.locator(".jp-Cell")
        return cells.nth(cells.count() - 1)

    def evaluate_repr(self, expression):
        """Return the `repr` of `expression`, evaluated in the kernel."""
        reply = self.page.evaluate(
            """async (expression) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const request = { code: "", silent: true, user_expressions: { expression } };
                return (await kernel.requestExecute(request).done).content.user_expressions;
            }""",
            f"__import__('IPython').display.Pretty(repr(({expression})))",
        )["expression"]
        assert reply["status"] == "ok", reply
        return reply["data"]["text/plain"]

    def render_layers(self, explorer):
        """Return the layers that the kernel renders for the expression `explorer`."""
        return ast.literal_eval(self.evaluate_repr(f"{explorer}.picture.render_layers()"))

    def get_view(self, index):
        """Return the explorer view at `index` on the page."""
        return View(self.page, self.page.locator(".explorer").nth(index))

    def show_explorer(self, code):
        """Run a cell that displays one explorer, and return its view."""
        view = View(self.page, self.run_cell(code).locator(".explorer"))
        view.wait_until_idle()
        if view.root.locator(".scene").is_visible():
            self.page.locator(".jp-Cell").last.locator("canvas").first.wait_for()
        view.root.scroll_into_view_if_needed()
        return view


class View:
    def __init__(self, page, root):
        self.page, self.root = page, root

    def wait_until_idle(self):
        self.root.and_(self.page.locator("[data-state=idle]")).wait_for()

    def get_svg(self):
        self.wait_until_idle()
        return self.root.locator(".picture").inner_html()

    def get_layers(self):
        """Return the SVG of each 2D mark as received, or None where the DOM differs from it."""
        self.wait_until_idle()
        return self.root.locator(".picture").evaluate(
            """svg => [...svg.children].slice(1).map((layer) => [...layer.children].map((mark) => {
                const parsed = Object.assign(mark.cloneNode(), { innerHTML: mark.renderedItem });
                return parsed.isEqualNode(mark) ? mark.renderedItem : null;
            }))"""
        )

    def wait_for_scene(self):
        """Wait until the 3D scene has saturated pixels."""
        for _ in range(60):
            image = Image.open(BytesIO(self.root.locator(".scene").screenshot())).convert("HSV")
            if sum(image.getchannel("S").histogram()[60:]) > 1000:
                return
            time.sleep(0.25)
        raise AssertionError("The 3D scene stays blank.")

    def get_control(self, name):
        return self.root.locator(f".control[data-name={name}]")

    def type_text(self, name, text, box=0):
        field = self.get_control(name).locator("[type=text]").nth(box)
        field.fill(text)
        field.press("Enter")
        self.wait_until_idle()

    def click_button(self, label):
        self.root.get_by_role("button", name=label, exact=True).click()

    def select_option(self, menu, option):
        self.root.get_by_label(menu, exact=True).select_option(label=option)
        self.wait_until_idle()

    def get_target_center(self, target):
        self.root.locator(".stage").scroll_into_view_if_needed()
        box = self.root.locator(f"[data-target={target}]").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag_target(self, target, dx, dy, steps=8):
        x, y = self.get_target_center(target)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=steps)
        self.page.mouse.up()
        self.wait_until_idle()


class Lab:
    def __init__(self, course_directory, address, token, browser):
        self.log = course_directory.parent / "lab.log"
        self.course_directory, self.address, self.token, self.browser = (
            course_directory,
            address,
            token,
            browser,
        )
        self._numbers = itertools.count()

    @contextlib.contextmanager
    def open_notebook(self, name=None, **page_options):
        """Open a chapter by its file name, or a new empty notebook."""
        number = next(self._numbers)
        if name is None:
            name = f"scratch{number}.ipynb"
            kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
            nbformat.write(
                nbformat.v4.new_notebook(metadata={"kernelspec": kernel}),
                self.course_directory / name,
            )
        page = self.browser.new_page(
            **{"viewport": {"width": 1440, "height": 1000}, **page_options}
        )
        page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        notebook = Notebook(page)
        route = "notebooks" if FRONT_END == "notebook" else f"lab/workspaces/w{number}/tree"
        page.goto(f"{self.address}/{route}/{name}?token={self.token}")
        notebook.wait_for_kernel()
        notebook.errors.clear()  # Notebook 7 logs one of its own as it starts
        try:
            yield notebook
        finally:
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            page.close()


def _wait_for_server(url, server, log):
    for _ in range(10 * TIMEOUT_SECONDS):
        assert server.poll() is None, log.read_text()
        with contextlib.suppress(OSError), NO_PROXY.open(url):
            return
        time.sleep(0.1)
    raise TimeoutError(log.read_text())


@contextlib.contextmanager
def launch_lab(launcher=(sys.executable, "-m", "algstat_widgets.cli")):
    """Start the course as a user would, with settings of its own."""
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name, text in SETTINGS.items():
            path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(text)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        token, log = secrets.token_hex(), home / "lab.log"
        directories = {"JUPYTERLAB_SETTINGS": "settings", "JUPYTERLAB_WORKSPACES": "workspaces"}
        directories |= {"JUPYTER_CONFIG": "config", "JUPYTER_DATA": "data"}
        environment = {f"{name}_DIR": str(home / path) for name, path in directories.items()}
        server = subprocess.Popen(
            [*launcher, "course", f"--port={port}", *LAB_OPTIONS],
            cwd=home,
            env=os.environ | environment | {"JUPYTER_TOKEN": token},
            stdout=stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
        )
        stack.callback(server.wait)
        stack.callback(server.terminate)
        address = f"http://127.0.0.1:{port}"
        _wait_for_server(f"{address}/api", server, log)
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        stack.callback(browser.close)
        yield Lab(home / "course", address, token, browser)
