// DOM helpers. Updates change as little as possible, since layout is the main cost of a frame.

export function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const createButton = (text, onclick) => createElement("button", { onclick }, text);

export function createSelect(ariaLabel, options, onSelect) {
  const node = createElement("select", { ariaLabel, onchange: () => onSelect(node.value) });
  node.append(...options.map(([value, text]) => createElement("option", { value }, text)));
  return node;
}

/** Create a text box whose `setValue` does not overwrite text that the user is typing. */
export function createTextBox(ariaLabel, onCommit) {
  let isTyping = false;
  const box = createElement("input", { type: "text", ariaLabel, spellcheck: false });
  box.oninput = () => (isTyping = true);
  box.onblur = () => (isTyping = false);
  box.onchange = () => {
    if (!isTyping) return;
    isTyping = false;
    onCommit(box.value);
  };
  box.onkeyup = ({ key }) => key === "Enter" && box.onchange(); // JupyterLab consumes the keydown
  box.setValue = (text) => {
    if (!isTyping && box.value !== text) box.value = text;
  };
  return box;
}

export function isPageDark() {
  const { body } = document;
  return body.dataset.jpThemeLight === "false" || body.classList.contains("vscode-dark");
}

export function downloadFile(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

/** Make the parent's children match `items`, rewriting only those that changed. */
export function reconcileChildren(parent, items, createChild, updateChild) {
  const children = [...parent.children];
  for (const surplusChild of children.slice(items.length)) surplusChild.remove();
  items.forEach((item, index) => {
    const child = children[index] ?? parent.appendChild(createChild());
    if (child.renderedItem !== item) updateChild(child, item);
    child.renderedItem = item;
  });
}

export function setText(node, text) {
  if (node.textContent === text) return;
  if (text && node.firstChild) node.firstChild.data = text;
  else node.textContent = text;
}

// The attribute values and texts of a mark, in which ../drawing/marks.py escapes quotes and brackets.
const VALUE_PATTERN = /(?<==")[^"]*(?=")|(?<=>)[^<]+(?=<)/g;
const listValueNodes = (node) =>
  node instanceof Text
    ? [node]
    : [...node.attributes, ...[...node.childNodes].flatMap(listValueNodes)];

/** A mark that has the same tags as before keeps its elements, and gets only the new values. */
export function setMark(node, svg) {
  const tags = svg.replace(VALUE_PATTERN, "?");
  const values = svg.match(VALUE_PATTERN);
  if (tags === node.tags && !svg.includes("&")) {
    node.valueNodes ??= listValueNodes(node);
    values.forEach(
      (value, i) => value === node.values[i] || (node.valueNodes[i].nodeValue = value),
    );
  } else {
    Object.assign(node, { innerHTML: svg, valueNodes: null });
  }
  Object.assign(node, { tags, values });
}
