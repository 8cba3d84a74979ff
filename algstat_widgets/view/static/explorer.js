// A view of an explorer. It renders frames and reports input events; it computes nothing.

import { CONTROL_BUILDERS } from "./controls.js";
import {
  createButton,
  createElement,
  createSelect,
  isPageDark,
  reconcileChildren,
  setMark,
  setText,
} from "./dom.js";
import { acquirePlot, releasePlot } from "./scenes.js";
import { Session } from "./session.js";
import { UploadBox } from "./upload.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const SCENE_STYLE =
  ".algstat-explorer > div, .algstat-explorer > div > div {height: 100% !important}";
const STALLED_MESSAGE = "Waiting for the kernel. If it has been restarted, run this cell again.";

const createGroup = () => document.createElementNS(SVG_NAMESPACE, "g");

class View {
  constructor(session, stylesheet, el, host) {
    Object.assign(this, { session, host, controls: new Map() });
    const createDiv = (className, properties) => createElement("div", { className, ...properties });
    this.picture = document.createElementNS(SVG_NAMESPACE, "svg");
    this.picture.classList.add("picture");
    this.picture.role = "img";
    this.scene = createDiv("scene");
    this.scene.append(createElement("slot"));
    this.stage = createElement("div", { className: "stage" }, this.scene, this.picture);
    const notice = createDiv("notice", { role: "status", textContent: STALLED_MESSAGE });
    this.sheet = createElement("div", { className: "sheet" }, this.stage, notice);
    this.readouts = createDiv("readouts");
    this.caption = createDiv("caption");
    this.error = createDiv("error", { role: "alert" });
    this.form = createDiv("controls");
    this.root = createDiv("");
    this.upload = session.frame.uploadForm && new UploadBox(session);
    this.root.append(this.sheet, this.readouts, this.caption, this.form, this.createToolbar());
    this.root.append(...(this.upload?.nodes ?? []), this.error);
    this.shell = createDiv("algstat-explorer");
    this.shell.dataset.lmSuppressShortcuts = "true"; // typing must not trigger Jupyter's keys
    this.shell
      .attachShadow({ mode: "open" })
      .append(createElement("style", {}, stylesheet), this.root);
    el.append(this.shell);
    this.addPointerListeners();
    // A browser limits the number of WebGL contexts. A visible plot that lost its own is rebuilt.
    this.visibilityObserver = new IntersectionObserver(
      ([entry]) => entry.isIntersecting && this.render(),
    );
    this.visibilityObserver.observe(this.stage);
    this.themeObserver = new MutationObserver(() => this.render());
    this.themeObserver.observe(document.body, {
      attributeFilter: ["data-jp-theme-light", "class"],
    });
  }

  createToolbar() {
    const { session } = this;
    const { presets } = session.frame;
    const createMenu = (title, options, onSelect) => {
      const node = createSelect(title, [["", title], ...options], (value) => {
        if (value) onSelect(value);
        node.value = "";
      });
      return node;
    };
    const examples = createMenu(
      "Examples",
      presets.map((name) => [name, name]),
      (name) => session.sendEvent({ type: "preset", name }),
    );
    examples.hidden = !presets.length;
    this.play = createButton("Play", () =>
      session.sendEvent({ type: session.frame.playing ? "stop" : "play" }),
    );
    this.step = createButton("Step", () => session.sendEvent({ type: "step" }));
    const imageFormats = ["pdf", "svg", "png"].map((format) => [format, format.toUpperCase()]);
    const downloads = createMenu("Download", imageFormats, (choice) => {
      const [format, name] = choice.split(":");
      const page = session.pageId;
      session.sendEvent(
        name ? { type: "animate", name, page } : { type: "download", format, page },
      );
    });
    this.animationOptions = downloads.appendChild(
      createElement("optgroup", { label: "Animation" }),
    );
    return createElement(
      "div",
      { className: "toolbar" },
      ...[examples, this.upload?.toggle ?? "", this.play, this.step],
      createButton("Reset", () => session.sendEvent({ type: "reset" })),
      createElement("span"),
      createButton("Full screen", () =>
        document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen(),
      ),
      downloads,
    );
  }

  addPointerListeners() {
    const { picture, session } = this;
    let activeDrag = null;
    const toPictureCoordinates = ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
    picture.onpointerdown = (event) => {
      const name = event.target.dataset.target;
      if (!name || event.button !== 0) return;
      event.preventDefault();
      const { x, y } = toPictureCoordinates(event);
      if (event.target.classList.contains("click"))
        return session.sendEvent({ type: "click", name, x, y });
      // A handle keeps its offset from the pointer; a panel reports the pointer's own position.
      const box = event.target.getBBox();
      const isHandle = box.width < 40;
      const [dx, dy] = isHandle ? [box.x + box.width / 2 - x, box.y + box.height / 2 - y] : [0, 0];
      activeDrag = { name, dx, dy };
      picture.setPointerCapture(event.pointerId);
      picture.classList.add("dragging");
      if (!isHandle) picture.onpointermove(event);
    };
    picture.onpointermove = (event) => {
      if (!activeDrag) return;
      const { x, y } = toPictureCoordinates(event);
      session.sendEvent({
        type: "drag",
        name: activeDrag.name,
        x: x + activeDrag.dx,
        y: y + activeDrag.dy,
      });
    };
    picture.onlostpointercapture = () => {
      activeDrag = null;
      picture.classList.remove("dragging");
    };
  }

  render() {
    const { session } = this;
    const { frame } = session;
    const dark = isPageDark();
    session.reportTheme(dark);
    const theme = frame.theme === "auto" ? (dark ? "dark" : "light") : frame.theme;
    const classes = `explorer ${theme}${frame.presentation ? " presentation" : ""}`;
    if (this.root.className !== classes) this.root.className = classes;
    if (this.size !== frame.size) {
      this.size = frame.size;
      this.picture.setAttribute("viewBox", `0 0 ${frame.size.join(" ")}`);
      this.root.style.setProperty("--aspect", frame.size[0] / frame.size[1]);
    }
    reconcileChildren(this.picture, frame.layers, createGroup, (layer, marks) =>
      reconcileChildren(layer, marks, createGroup, setMark),
    );
    const altText = `${frame.description} ${frame.caption}`;
    if (this.picture.ariaLabel !== altText) this.picture.ariaLabel = altText;
    reconcileChildren(
      this.readouts,
      frame.readouts,
      () => createElement("div", {}, createElement("small"), createElement("b")),
      (node, texts) => texts.forEach((text, index) => setText(node.children[index], text)),
    );
    setText(this.caption, frame.caption);
    this.upload?.render(frame);
    setText(this.error, frame.error);
    setText(this.play, frame.playing ? "Stop" : "Play");
    if (this.play.hidden !== (frame.stepSeconds === null)) {
      this.play.hidden = this.step.hidden = frame.stepSeconds === null;
    }
    this.renderControls(frame.controls);
    if (this.renderedScene !== frame.scene || this.plot?.isContextLost) {
      this.renderScene((this.renderedScene = frame.scene));
    }
  }

  renderStatus(state) {
    if (this.root.dataset.state === state) return;
    this.root.dataset.state = state;
    // Styles select these classes, which unlike `data-state` do not change with every event.
    for (const name of ["stalled", "partial"]) this.sheet.classList.toggle(name, name === state);
  }

  renderControls(specifications) {
    const { session } = this;
    const controls = new Map();
    for (const { value, ...settings } of specifications) {
      const { name, kind, label } = settings;
      const key = JSON.stringify(settings);
      let control = this.controls.get(key);
      if (!control) {
        control = CONTROL_BUILDERS[kind](settings, (type, value) => {
          this.lastEditedName = name;
          session.sendEvent({ type, name, value });
        });
        control.row = createElement("div", { className: `control ${kind}` });
        control.row.dataset.name = name;
        control.row.append(createElement("span", {}, label), ...control.nodes);
      }
      // Replies to earlier events must not overwrite a control that the user is editing.
      control.setValue(value, this.lastEditedName === name && !session.isIdle);
      controls.set(key, control);
    }
    for (const [key, { row }] of this.controls) if (!controls.has(key)) row.remove();
    [...controls.values()].forEach(({ row }, index) => {
      const occupant = this.form.children[index] ?? null;
      if (occupant !== row) this.form.insertBefore(row, occupant);
    });
    this.controls = controls;
    const sliders = specifications.filter(({ kind }) => kind === "slider");
    reconcileChildren(
      this.animationOptions,
      sliders.map(({ name, label }) => `${name}\n${label}`),
      () => createElement("option"),
      (option, item) => {
        const [name, label] = item.split("\n");
        Object.assign(option, { value: `gif:${name}`, textContent: `GIF of ${label}` });
      },
    );
  }

  renderScene(scene) {
    this.scene.hidden = !scene;
    if (!scene) return;
    const toPercentage = (value, index) => `${(100 * value) / this.size[index % 2]}%`;
    const [left, top, width, height] = scene.box.map(toPercentage);
    Object.assign(this.scene.style, { left, top, width, height });
    if (this.plot?.model === scene.model && !this.plot.isContextLost) return;
    releasePlot(this.plot);
    this.plot = acquirePlot(scene.model, this.host);
    // k3d's styles do not reach into the shadow root, so its view sits outside, in a slot.
    this.shell.replaceChildren(this.plot.el, createElement("style", {}, SCENE_STYLE));
  }

  remove() {
    this.themeObserver.disconnect();
    this.visibilityObserver.disconnect();
    this.upload?.removeKeyListener();
    this.shell.remove(); // Jupyter retains the parent element
    releasePlot(this.plot);
    this.session.removeView(this);
  }
}

/** Start a session on `transport`. Return a function that renders a view of it into `el`. */
export function connect(transport, stylesheet) {
  const session = new Session(transport);
  return ({ el, host }) => {
    const view = new View(session, stylesheet, el, host);
    session.addView(view);
    return () => view.remove();
  };
}
