"""Send an explorer the messages that a page would, and read its frames."""


def send_event(explorer, **event):
    batch = {"type": "batch", "page": "test", "number": 1, "events": [event]}
    explorer.frontend_session.receive_message(batch)


def get_frame(explorer):
    return explorer.frontend_session.frame


def get_controls(explorer):
    return get_frame(explorer)["controls"]


def drag_target(explorer, name, dx=0.0, dy=0.0):
    left, top, width, height = explorer.picture.get_targets()[name].box
    send_event(explorer, type="drag", name=name, x=left + width / 2 + dx, y=top + height / 2 + dy)


def upload_text(explorer, text, name="mine.csv", size=None):
    content, message = text.encode(), {"type": "upload_chunk", "key": "k"}
    for chunk in (content[:5], content[5:]):
        explorer.frontend_session.receive_message(message, [memoryview(chunk)])
    send_event(explorer, type="open_upload", key="k", name=name, size=size or len(content))


def set_option(explorer, name, text):
    send_event(explorer, type="set_upload_option", name=name, text=text)


def answer_question(explorer, label):
    question = get_frame(explorer)["question"]
    index = [answer["label"] for answer in question["answers"]].index(label)
    send_event(explorer, type="answer_question", id=question["id"], index=index)
