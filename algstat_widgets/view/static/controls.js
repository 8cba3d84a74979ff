// One builder for each kind of control. It returns the control's `nodes`, and
// `setValue(value, isUserEditing)`. Its `send(type, value)` emits an event for the parameter.

import { createButton, createElement, createSelect, createTextBox } from "./dom.js";

export const CONTROL_BUILDERS = {
  slider({ label, min, max, step, digits }, send) {
    const range = createElement("input", { type: "range", min, max, step, ariaLabel: label });
    const box = createTextBox(`${label}, typed`, (text) => send("set", text));
    box.style.minWidth = `calc(${digits}ch + 1.2em)`;
    range.oninput = () => send("slide", range.valueAsNumber);
    const setValue = ({ position, text }, isUserEditing) => {
      if (!isUserEditing) range.value = position;
      range.ariaValueText = text;
      box.setValue(text);
    };
    // Each input has a wrapper, because layout containment does not isolate a flex item.
    return {
      nodes: [createElement("div", { className: "track" }, range), createElement("div", {}, box)],
      setValue,
    };
  },

  switch({ label }, send) {
    const box = createElement("input", { type: "checkbox", ariaLabel: label });
    box.onchange = () => send("set", box.checked);
    return {
      nodes: [box],
      setValue: (value, isUserEditing) => isUserEditing || (box.checked = value),
    };
  },

  choice({ label, options }, send) {
    const menu = createSelect(label, options, (value) => send("set", value));
    return {
      nodes: [menu],
      setValue: (value, isUserEditing) => isUserEditing || (menu.value = value),
    };
  },

  choices({ label, options, slots }, send) {
    const menus = slots.map((slot, index) =>
      createSelect(`${label} ${slot}`, options, (value) => send("set", [index, value])),
    );
    const setValue = (values) => menus.forEach((menu, index) => (menu.value = values[index]));
    return { nodes: menus, setValue };
  },

  text({ label }, send) {
    const box = createTextBox(label, (text) => send("set", text));
    return { nodes: [box], setValue: (text, isUserEditing) => isUserEditing || box.setValue(text) };
  },

  grid({ label, rows, columns, resizable }, send) {
    const boxes = rows.map((row, i) =>
      columns.map((column, j) =>
        createTextBox(`${row} ${column}`.trim(), (text) => send("set", { cell: [i, j], text })),
      ),
    );
    const createHeading = (text) => createElement("th", {}, text);
    const table = createElement(
      "table",
      { ariaLabel: label },
      createElement("tr", {}, createHeading(""), ...columns.map(createHeading)),
      ...rows.map((row, i) =>
        createElement(
          "tr",
          {},
          createHeading(row),
          ...boxes[i].map((box) => createElement("td", {}, box)),
        ),
      ),
    );
    const createResizeButton = (text, grow) => createButton(text, () => send("set", { grow }));
    const buttons = createElement(
      "div",
      { className: "resize" },
      ...[createResizeButton("+ row", [1, 0]), createResizeButton("− row", [-1, 0])],
      ...[createResizeButton("+ column", [0, 1]), createResizeButton("− column", [0, -1])],
    );
    const setValue = (values, isUserEditing) =>
      isUserEditing ||
      boxes.forEach((row, i) => row.forEach((box, j) => box.setValue(values[i][j])));
    return { nodes: resizable ? [table, buttons] : [table], setValue };
  },
};
