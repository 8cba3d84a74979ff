"""The messages between a page and a session, on both sides and without Jupyter."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from algstat_widgets.view import ExplorerModel, Slider
from algstat_widgets.view.frontend import events
from algstat_widgets.view.frontend.frames import Frame, SessionMessage, compute_patch
from algstat_widgets.view.frontend.jupyter import STATIC_DIRECTORY
from algstat_widgets.view.frontend.session import FrontendSession
from algstat_widgets.view.frontend.transport import Transport
from algstat_widgets.view.state import Lifecycle

JUPYTER_MODULES = ["IPython", "anywidget", "comm", "ipykernel", "ipywidgets", "k3d"]
HEADLESS_SCRIPT = f"""
import json, sys
sys.modules.update(dict.fromkeys({JUPYTER_MODULES}))  # importing one now raises an ImportError

import algstat_widgets as aw
from algstat_widgets.view.frontend.session import FrontendSession
from algstat_widgets.view.frontend.transport import Transport

class PrintingTransport(Transport):
    def send_message(self, message, buffers=()):
        print(json.dumps(message))

assert aw.widgets.catalog()
session = FrontendSession(getattr(aw.widgets, sys.argv[1])(), PrintingTransport())
for line in sys.stdin:
    session.receive_message(json.loads(line))
"""


class RecordingTransport(Transport):
    def __init__(self):
        self.messages = []

    def send_message(self, message, buffers=()):
        self.messages.append(message)


class Square(ExplorerModel):
    """The square of x."""

    x = Slider(1, 0, 4, "x")

    def compute(self):
        return self.x**2 if self.has_time() else None

    def draw(self, picture, result):
        picture.panel((0, 0, 100, 100)).text(0, 0, "constant")
        picture.panel((0, 0, 100, 100)).text(0, 0, str(result))


def build_batch(*batch_events, number=1):
    return {"type": "batch", "page": "test", "number": number, "events": list(batch_events)}


def run_python(script, *arguments, stdin=""):
    command, root = [sys.executable, "-c", script, *arguments], Path(__file__).parents[2]
    process = subprocess.run(command, input=stdin, cwd=root, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def evaluate_javascript(expression):
    if not shutil.which("node"):
        pytest.skip("Node.js is missing")
    script = f"""
        import * as protocol from "./protocol.js";
        import {{ Session }} from "./session.js";
        const getError = (call) => {{ try {{ call(); }} catch (error) {{ return `${{error}}`; }} }};
        console.log(JSON.stringify({expression}));"""
    command = ["node", "--input-type=module", "--eval", script]
    return json.loads(subprocess.check_output(command, cwd=STATIC_DIRECTORY))


@pytest.mark.parametrize(
    ("class_name", "parameter_name"), [("HardyWeinberg", "theta"), ("Independence", "row")]
)
def test_an_explorer_responds_with_jupyter_blocked(class_name, parameter_name):
    batches = [
        build_batch({"type": "resume", "dark": False}, number=1),
        build_batch({"type": "request_frame"}, number=2),
        build_batch({"type": "slide", "name": parameter_name, "value": 0.25}, number=3),
    ]
    output = run_python(HEADLESS_SCRIPT, class_name, stdin="\n".join(map(json.dumps, batches)))
    _, frame_message, _, patch_message = map(json.loads, output.splitlines())
    frame, patch = frame_message["frame"], patch_message["patch"]
    assert Frame.__required_keys__ <= frame.keys()
    assert (frame["suspended"], frame["error"], frame["scene"]) == (False, "", None)
    assert "<text" in str(frame["layers"])
    assert (patch["acknowledged"], "error" in patch) == ({"test": 3}, False)
    assert any(map(any, patch["layers"]))
    changed_values = {control["name"]: control["value"] for control in patch["controls"] if control}
    assert changed_values[parameter_name]["text"] == "0.25"


def test_the_model_and_the_session_import_no_jupyter_library():
    script = "import sys, algstat_widgets.view.frontend.session; print(*sys.modules)"
    assert not set(run_python(script).split()) & set(JUPYTER_MODULES)


def test_the_lifecycle_follows_the_events():
    explorer = Square()
    session, state = FrontendSession(explorer, RecordingTransport()), explorer.runtime_state
    assert state.lifecycle is Lifecycle.HIDDEN
    for event, expected in [
        ({"type": "resume", "dark": False}, Lifecycle.COMPLETE),
        ({"type": "slide", "name": "x", "value": 3}, Lifecycle.PARTIAL),
        ({"type": "refine"}, Lifecycle.COMPLETE),
        ({"type": "suspend"}, Lifecycle.SUSPENDED),
    ]:
        session.receive_message(build_batch(event))
        assert state.lifecycle is expected
    assert (state.output.result, explorer.result, state.lifecycle) == (None, 9, Lifecycle.HIDDEN)


@pytest.mark.parametrize(
    ("message", "expected_error"),
    [
        ("reset", "Unknown message type None"),
        ({"type": "reset"}, "Unknown message type 'reset'"),
        ({"type": "upload_chunk", "key": "k"}, "must have 1 buffer, got 0"),
        (build_batch({"type": "set", "name": "x", "value": 2}, {"type": "jump"}), "type 'jump'"),
        (build_batch({"type": "preset"}), r"expected the fields \['type', 'name'\]"),
        (build_batch({"type": "play", "speed": 2}), "Invalid 'play' message"),
        (build_batch({"type": "drag", "name": "a", "x": "1", "y": 2}), "drag.x: expected float"),
        (build_batch({"type": "download", "format": "bmp", "page": "p"}), "got 'bmp'"),
    ],
)
def test_python_rejects_an_invalid_message(message, expected_error):
    explorer, transport = Square(), RecordingTransport()
    with pytest.raises(events.ProtocolError, match=expected_error) as raised:
        FrontendSession(explorer, transport).receive_message(message)
    assert (explorer.x, transport.messages[-1]["patch"]["error"]) == (1, str(raised.value))


def test_javascript_rejects_an_invalid_message():
    errors = evaluate_javascript("""(() => {
        let receive;
        const session = new Session({ subscribe: (listener) => (receive = listener) });
        return [
            () => receive({ type: "jump" }),
            () => receive({ type: "file", name: "a.pdf" }),
            () => session.sendEvent({ type: "toString" }),
        ].map(getError);
    })()""")
    assert errors[0].startswith('ProtocolError: Unknown message type "jump"')
    assert errors[1].startswith('ProtocolError: Invalid "file" message')
    assert errors[2].startswith('ProtocolError: Unknown message type "toString"')


def test_both_sides_declare_the_same_messages():
    session_classes = {
        get_args(events.get_field_types(cls)["type"])[0]: cls for cls in get_args(SessionMessage)
    }
    expected = [
        {name: list(events.get_field_types(cls))[1:] for name, cls in classes.items()}
        for classes in (events.EVENT_CLASSES, events.MESSAGE_CLASSES, session_classes)
    ]
    tables = "protocol.EVENT_FIELDS, protocol.PAGE_MESSAGE_FIELDS, protocol.SESSION_MESSAGE_FIELDS"
    assert evaluate_javascript(f"[{tables}]") == expected


def test_javascript_reconstructs_a_frame_from_a_patch():
    explorer = Square()
    session = FrontendSession(explorer, RecordingTransport())
    old_frame = session.frame
    explorer.x = 2
    arguments = json.dumps([old_frame, compute_patch(old_frame, session.frame)])
    function = "(frame, patch) => { protocol.applyPatch(frame, patch); return frame; }"
    assert evaluate_javascript(f"({function})(...{arguments})") == session.frame
