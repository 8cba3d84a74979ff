// The fields of each message, as ../frontend/events.py and ../frontend/frames.py declare them.

/** The events in a batch. */
export const EVENT_FIELDS = {
  play: [],
  step: [],
  stop: [],
  tick: [],
  reset: [],
  refine: [],
  drag_idle: [],
  suspend: [],
  request_frame: [],
  slide: ["name", "value"],
  set: ["name", "value"],
  drag: ["name", "x", "y"],
  click: ["name", "x", "y"],
  preset: ["name"],
  resume: ["dark"],
  set_theme: ["dark"],
  download: ["format", "page"],
  animate: ["name", "page"],
  open_upload: ["key", "name", "size"],
  set_upload_option: ["name", "text"],
  answer_question: ["id", "index"],
  reopen_upload: [],
  clear_upload_options: [],
  cancel_question: [],
};

/** The messages from a page to Python. */
export const PAGE_MESSAGE_FIELDS = { batch: ["page", "number", "events"], upload_chunk: ["key"] };

/** The messages from Python to a page. */
export const SESSION_MESSAGE_FIELDS = {
  frame: ["frame"],
  patch: ["patch"],
  file: ["name", "page"],
};

export class ProtocolError extends Error {
  name = "ProtocolError";
}

/** Return `message` if `fieldsByType` declares its type with exactly its fields, or else throw. */
export function validateMessage(message, fieldsByType) {
  const { type, ...fields } = message;
  if (!Object.hasOwn(fieldsByType, type)) {
    const expected = Object.keys(fieldsByType).join(", ");
    throw new ProtocolError(`Unknown message type "${type}": expected one of ${expected}.`);
  }
  const [expected, actual] = [fieldsByType[type], Object.keys(fields)];
  if (actual.length !== expected.length || expected.some((name) => fields[name] === undefined)) {
    throw new ProtocolError(
      `Invalid "${type}" message: expected the fields [${expected}], got [${actual}].`,
    );
  }
  return message;
}

const mergeItems = (oldItems, newItems) => newItems.map((item, index) => item ?? oldItems?.[index]);

/** Update `frame` in place. In `layers` and `controls`, null marks an unchanged item. */
export function applyPatch(frame, patch) {
  const { layers, controls } = frame;
  Object.assign(frame, patch);
  if (patch.layers) frame.layers = patch.layers.map((marks, i) => mergeItems(layers[i], marks));
  if (patch.controls) frame.controls = mergeItems(controls, patch.controls);
}
