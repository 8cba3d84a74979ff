// The upload box, its question, and the line that says what was read.
// The kernel holds the file and its options: see ../frontend/upload.py.

import { createButton, createElement, createSelect, createTextBox } from "./dom.js";

const CHUNK_BYTES = 2 ** 21; // the Jupyter server drops a connection whose message passes 10 MB

function createTextArea(properties) {
  const text = createElement("textarea", { ...properties, spellcheck: false });
  // JupyterLab consumes the keydown of Enter, so the line break is inserted on keyup.
  let hasLineBreak = false;
  text.oninput = ({ inputType }) => (hasLineBreak ||= inputType === "insertLineBreak");
  text.onkeyup = ({ key }) => {
    if (key !== "Enter") return;
    if (!hasLineBreak) text.setRangeText("\n", text.selectionStart, text.selectionEnd, "end");
    hasLineBreak = false;
  };
  return text;
}

function buildPreviewTable({ header, rows }) {
  const buildRow = (tag, cells) =>
    createElement("tr", {}, ...cells.map((text) => createElement(tag, {}, text)));
  return createElement(
    "table",
    {},
    buildRow("th", header),
    ...rows.map((row) => buildRow("td", row)),
  );
}

function buildAnswerButton({ label, description, preview, provisional, refused }, onSelect) {
  const button = createElement(
    "button",
    { onclick: () => refused || onSelect() },
    createElement("b", {}, label),
  );
  button.classList.toggle("provisional", Boolean(provisional));
  if (preview) button.append(buildPreviewTable(preview));
  button.append(createElement("small", {}, description));
  if (refused) button.ariaDisabled = true; // it keeps its focus, so that the reason can be read
  return button;
}

export class UploadBox {
  constructor(session) {
    const { about, example, options, maxBytes } = session.frame.uploadForm;
    Object.assign(this, { session, maxBytes, fields: new Map() });
    const fileInput = createElement("input", { type: "file", hidden: true });
    fileInput.onchange = () => {
      this.sendFile(fileInput.files[0]);
      fileInput.value = "";
    };
    const text = createTextArea({ rows: 4, placeholder: example, ariaLabel: "Paste data" });
    this.reopen = createButton("Back to your data", () => this.sendEvent("reopen_upload"));
    this.restart = createButton("Undo your choices", () => this.sendEvent("clear_upload_options"));
    const buttons = createElement(
      "div",
      {},
      createButton("Choose a file", () => fileInput.click()),
      createButton("Use the text", () => this.sendFile(new Blob([text.value]))),
      ...[this.reopen, this.restart, createElement("span", {}, about), fileInput],
    );
    const fields = createElement("div", {}, ...options.map((option) => this.buildField(option)));
    this.options = createElement("details", {}, createElement("summary", {}, "Options"), fields);
    this.box = createElement(
      "div",
      { className: "upload", hidden: true },
      text,
      buttons,
      this.options,
    );
    this.toggle = createButton("Your data", () => {
      this.box.hidden = !this.box.hidden;
      this.toggle.ariaExpanded = !this.box.hidden;
    });
    this.toggle.ariaExpanded = false;
    this.source = createElement("div", { className: "source", role: "status" });
    this.question = createElement("div", { className: "question", role: "group" });
    this.nodes = [this.source, this.box, this.question];
  }

  sendEvent(type, fields = {}) {
    this.session.sendEvent({ type, ...fields });
  }

  async sendFile(blob) {
    if (!blob) return;
    const { size, name = "" } = (this.newestBlob = blob);
    const key = `${this.session.pageId}-${performance.now()}`;
    // A file above the maximum size is not sent: its size is enough for the kernel to refuse it.
    for (let offset = 0; size <= this.maxBytes && offset < size; offset += CHUNK_BYTES) {
      const chunk = await blob
        .slice(offset, offset + CHUNK_BYTES)
        .arrayBuffer()
        .catch(() => null);
      if (this.newestBlob !== blob) return;
      if (chunk) this.session.sendUploadChunk(key, chunk);
    }
    this.sendEvent("open_upload", { key, name, size });
  }

  buildField({ name, label, choices, kind, placeholder }) {
    const send = (text) => this.sendEvent("set_upload_option", { name, text });
    let field;
    if (kind === "menu") {
      field = createSelect(label, [["", "auto"], ...choices.map((text) => [text, text])], send);
    } else if (kind === "lines") {
      field = createTextArea({ rows: 2, placeholder, ariaLabel: label });
      field.onchange = () => send(field.value);
    } else {
      field = Object.assign(createTextBox(label, send), { placeholder, className: kind });
    }
    this.fields.set(name, field);
    return createElement("label", {}, label, field);
  }

  /** Each part is rebuilt only when a frame replaces it, so a drag costs three comparisons. */
  render({ source, upload, question }) {
    const rendered = this.rendered ?? {};
    if (source !== rendered.source) this.renderSource(source);
    // The question comes first: the form may hide the button that has the focus.
    if (question !== rendered.question) this.renderQuestion(question);
    if (upload !== rendered.upload) this.renderUpload(upload, rendered.upload);
    this.rendered = { source, upload, question };
  }

  renderSource(source) {
    this.source.hidden = !source;
    const { name = "", description = "" } = source ?? {};
    this.source.replaceChildren(
      createElement("b", {}, name),
      createElement("span", {}, description),
    );
  }

  renderUpload(upload, previous) {
    const { id, entries = {}, canReopen, canRestart, errorNamesOption } = upload ?? {};
    this.options.hidden = !upload || canReopen || !this.fields.size;
    this.options.open ||= errorNamesOption;
    this.reopen.hidden = !canReopen;
    this.restart.hidden = !canRestart;
    for (const [name, field] of this.fields) {
      // Text that is being typed into one field survives a change to another.
      const isChanged = id !== previous?.id || entries[name] !== previous?.entries[name];
      if (isChanged) field.value = entries[name] ?? "";
    }
  }

  /** JupyterLab captures keys at the document, so this listens at the window. */
  handleKey = (event) => {
    const button = this.question.getRootNode().activeElement;
    if (!this.question.contains(button)) return;
    const answers = [...this.question.querySelectorAll(".answers button")];
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (step) answers.at((answers.indexOf(button) + step) % answers.length).focus();
    else if (event.key === "Escape") this.sendEvent("cancel_question");
    else if (event.key !== "Enter") return;
    else if (!event.repeat) button.click();
    event.preventDefault();
    event.stopPropagation();
  };

  removeKeyListener() {
    removeEventListener("keydown", this.handleKey, true);
  }

  renderQuestion(question) {
    const root = this.question.getRootNode();
    const hadFocus = this.question.contains(root.activeElement);
    const hasFocus = hadFocus || this.box.contains(root.activeElement);
    this.question.hidden = !question;
    if (!question) {
      this.removeKeyListener();
      this.question.replaceChildren();
      if (hadFocus) this.toggle.focus({ preventScroll: true });
      return;
    }
    const { id, text, answers } = question;
    const buttons = answers.map((answer, index) =>
      buildAnswerButton(answer, () => this.sendEvent("answer_question", { id, index })),
    );
    const cancel = createButton("Cancel", () => this.sendEvent("cancel_question"));
    const list = createElement("div", { className: "answers" }, ...buttons);
    addEventListener("keydown", this.handleKey, true);
    this.question.ariaLabel = text;
    this.question.replaceChildren(
      createElement("header", {}, createElement("p", {}, text), cancel),
      list,
    );
    if (!hasFocus) return;
    (buttons.find((button) => !button.ariaDisabled) ?? cancel).focus({ preventScroll: true });
    this.question.scrollIntoView({ block: "nearest" });
  }
}
