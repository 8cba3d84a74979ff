// The page's end of the protocol; ../frontend/session.py is the Python end.

import { downloadFile, isPageDark } from "./dom.js";
import {
  EVENT_FIELDS,
  PAGE_MESSAGE_FIELDS,
  SESSION_MESSAGE_FIELDS,
  applyPatch,
  validateMessage,
} from "./protocol.js";

const FRAME_INTERVAL_MS = 1000 / 60;
const REFINE_DELAY_MS = 60; // without input for this long, a partial result is refined
const STALL_TIMEOUT_MS = 1500; // without a reply for this long, the picture is marked as stale
const SUSPEND_DELAY_MS = 1000; // moving a cell removes its view for less than this
const DRAG_IDLE_DELAY_MS = 600; // after this pause, the overlay returns to the 3D scene
const RETRY_DELAY_MS = 3000;

/**
 * One for each explorer and page. It holds the current frame, which all of its views render.
 *
 * `transport` has `initialFrame`, `send(message, buffers)` and `subscribe(listener)`.
 */
export class Session {
  pageId = Math.random().toString(36).slice(2);
  #transport;
  #views = new Set();
  #pendingEvents = [];
  #sentBatchCount = 0;
  #roundTripTimes = [0];
  #timedBatch = null;
  #timers = {};
  #lastEventType = null;
  #lastTickTime = 0;
  #reportedDark = null;
  #isStalled = false;
  #isAwaitingFrame = false;

  constructor(transport) {
    this.#transport = transport;
    this.frame = transport.initialFrame; // updated in place, so that no old picture is retained
    transport.subscribe((message, buffers) => this.#receiveMessage(message, buffers));
  }

  get #acknowledgedCount() {
    return this.frame.acknowledged[this.pageId] ?? 0;
  }

  get #inFlightCount() {
    return this.#sentBatchCount - this.#acknowledgedCount;
  }

  /** Maximum number of unacknowledged batches: 3 plus the round-trip time in frames, up to 24. */
  get #maxInFlightCount() {
    return Math.min(3 + Math.min(...this.#roundTripTimes) / FRAME_INTERVAL_MS, 24);
  }

  get isIdle() {
    return this.#inFlightCount === 0 && this.#pendingEvents.length === 0;
  }

  addView(view) {
    clearTimeout(this.#timers.suspend);
    this.#views.add(view);
    this.#renderViews();
  }

  removeView(view) {
    this.#views.delete(view);
    if (!this.#views.size) this.#scheduleCommand("suspend", SUSPEND_DELAY_MS);
  }

  sendEvent(event) {
    const { type, name } = validateMessage(event, EVENT_FIELDS);
    const previous = this.#pendingEvents.at(-1);
    const isContinuous = type === "slide" || type === "drag";
    if (isContinuous && previous?.type === type && previous.name === name)
      this.#pendingEvents.pop();
    this.#pendingEvents.push(event);
    this.#lastEventType = type;
    this.#flushEvents();
    this.#updateStatus();
    if (isContinuous && this.frame.scene) this.#scheduleCommand("drag_idle", DRAG_IDLE_DELAY_MS);
  }

  sendUploadChunk(key, buffer) {
    this.#sendMessage({ type: "upload_chunk", key }, [buffer]);
  }

  /** Python colours the 3D scene, and so needs to know the page's colour scheme. */
  reportTheme(dark) {
    if (!this.frame.scene || dark === this.#reportedDark) return;
    this.#reportedDark = dark;
    this.sendEvent({ type: "set_theme", dark });
  }

  #sendMessage(message, buffers) {
    validateMessage(message, PAGE_MESSAGE_FIELDS);
    try {
      this.#transport.send(message, buffers);
      return true;
    } catch {
      return false; // the kernel is gone, which the stall timeout reports
    }
  }

  #scheduleCommand(type, delayMs) {
    clearTimeout(this.#timers[type]);
    this.#timers[type] = setTimeout(() => this.sendEvent({ type }), delayMs);
  }

  #flushEvents(maxInFlightCount = this.#maxInFlightCount) {
    if (!this.#pendingEvents.length || this.#inFlightCount >= maxInFlightCount) return;
    // Only a batch with none ahead of it measures the round trip without queueing time.
    if (!this.#inFlightCount) {
      this.#timedBatch = { number: this.#sentBatchCount + 1, startTime: performance.now() };
    }
    const [number, events] = [++this.#sentBatchCount, this.#pendingEvents.splice(0)];
    if (!this.#sendMessage({ type: "batch", page: this.pageId, number, events })) return;
    // A batch lost with the connection is never acknowledged, and must not block later ones.
    clearTimeout(this.#timers.retry);
    this.#timers.retry = setTimeout(() => this.#flushEvents(Infinity), RETRY_DELAY_MS);
  }

  #receiveMessage(message, buffers) {
    switch (validateMessage(message, SESSION_MESSAGE_FIELDS).type) {
      case "file":
        if (message.page === this.pageId) downloadFile(message.name, buffers[0]);
        return;
      case "frame":
        Object.assign(this.frame, message.frame);
        this.#isAwaitingFrame = false;
        break;
      case "patch":
        this.#receivePatch(message.patch);
        break;
    }
    if (this.#timedBatch?.number <= this.#acknowledgedCount) {
      const roundTripTime = performance.now() - this.#timedBatch.startTime;
      this.#roundTripTimes = [this.#roundTripTimes.at(-1), roundTripTime];
      this.#timedBatch = null;
    }
    clearTimeout(this.#timers.stall);
    this.#timers.stall = null;
    this.#isStalled = false;
    this.#flushEvents();
    this.#renderViews();
  }

  #receivePatch(patch) {
    if (patch.version === this.frame.version + 1) {
      applyPatch(this.frame, patch);
    } else if (patch.version > this.frame.version && !this.#isAwaitingFrame) {
      this.#isAwaitingFrame = true; // an earlier patch was lost
      this.#pendingEvents.push({ type: "request_frame" });
      this.#flushEvents(Infinity);
    }
  }

  #renderViews() {
    for (const view of this.#views) view.render();
    if (this.#views.size && this.isIdle && this.frame.suspended) {
      this.#reportedDark = isPageDark();
      this.sendEvent({ type: "resume", dark: this.#reportedDark });
    }
    this.#updateStatus();
    this.#scheduleTick();
  }

  /** Tell the views whether the picture is current, and request the rest of a partial result. */
  #updateStatus() {
    const { isIdle, frame } = this;
    clearTimeout(this.#timers.refine);
    if (isIdle && frame.partial && this.#views.size) {
      this.#scheduleCommand("refine", this.#lastEventType === "refine" ? 0 : REFINE_DELAY_MS);
    }
    if (!isIdle) {
      this.#timers.stall ??= setTimeout(() => {
        this.#isStalled = true;
        this.#updateStatus();
      }, STALL_TIMEOUT_MS);
    }
    const activity = isIdle ? "idle" : "busy";
    const status = this.#isStalled ? "stalled" : frame.partial ? "partial" : activity;
    for (const view of this.#views) view.renderStatus(status);
  }

  /** The page requests each step, so Play ends with the page and never builds up a backlog. */
  #scheduleTick() {
    const { playing, partial, stepSeconds } = this.frame;
    if (!playing || partial || this.#timers.tick || !this.#views.size || !this.isIdle) return;
    const delayMs = this.#lastTickTime + 1000 * stepSeconds - performance.now();
    this.#timers.tick = setTimeout(() => {
      this.#timers.tick = null;
      this.#lastTickTime = performance.now();
      this.sendEvent({ type: "tick" });
    }, delayMs);
  }
}
