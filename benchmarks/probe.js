// Records when a picture in the page gets new content, whichever way it is drawn.
window.probe = { inputs: [], frames: [], delay: 0 };

for (const type of ["keydown", "pointerdown"]) {
  addEventListener(type, (event) => probe.inputs.push(event.timeStamp), true);
}

const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (data) {
  if (probe.delay) setTimeout(() => send.call(this, data), probe.delay);
  else send.call(this, data);
};

const { drawImage } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.drawImage = function (...args) {
  probe.frames.push(performance.now()); // ipympl
  return drawImage.apply(this, args);
};
document.addEventListener(
  "load",
  (event) => event.target.tagName === "IMG" && probe.frames.push(performance.now()), // interact
  true,
);
// A response shows in the picture, or else only in the slider's text.
const isResponse = ({ type, target, attributeName }) =>
  type !== "attributes" || target.ownerSVGElement || attributeName === "aria-valuetext";
probe.observeFrames = (root) =>
  new MutationObserver((changes) => {
    if (!changes.some(isResponse)) return;
    root.querySelector(".picture").getBBox(); // count the layout too
    probe.frames.push(performance.now());
  }).observe(root, { childList: true, subtree: true, attributes: true, characterData: true });

// Sweep a slider back and forth, one move per screen refresh. Playwright's own mouse waits for the
// page between moves, and so would measure itself.
probe.drag = async (handle, seconds, stride) => {
  const isNative = handle.tagName === "INPUT";
  const track = (handle.closest(".noUi-base") ?? handle).getBoundingClientRect();
  const handleBox = handle.getBoundingClientRect();
  const dispatchMouseEvent = (type, clientX) =>
    handle.dispatchEvent(
      new MouseEvent(type, { bubbles: true, buttons: 1, clientX, clientY: handleBox.y }),
    );
  if (!isNative) dispatchMouseEvent("mousedown", handleBox.x + handleBox.width / 2);
  const end = performance.now() + 1000 * seconds;
  for (let distance = 0; performance.now() < end; distance += stride) {
    const fraction = Math.abs((distance % 2) - 1);
    if (isNative) {
      handle.value = +handle.min + fraction * (handle.max - handle.min);
      handle.dispatchEvent(new Event("input"));
    } else dispatchMouseEvent("mousemove", track.x + fraction * track.width);
    await new Promise(requestAnimationFrame);
  }
  if (!isNative) dispatchMouseEvent("mouseup", track.x);
  return performance.now();
};
