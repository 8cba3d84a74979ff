// A pool of rendered k3d plots. A page never frees a plot's memory, so an unused plot is kept for
// the next explorer, to which ../scene/live_scene.py assigns the same model.

import { createElement } from "./dom.js";

const MAX_POOL_SIZE = 4;
// k3d disposes of a plot once it is outside the document.
const HIDDEN_STYLE =
  "position:fixed; top:0; left:0; width:400px; visibility:hidden; pointer-events:none";
const plotPool = (globalThis.algstatPlotPool ??= []);

export function acquirePlot(model, host) {
  const index = plotPool.findIndex((plot) => plot.model === model && !plot.isContextLost);
  if (index >= 0) {
    const [pooledPlot] = plotPool.splice(index, 1);
    pooledPlot.el.style.cssText = "";
    return pooledPlot;
  }
  const plot = { model, el: createElement("div"), controller: new AbortController() };
  const {
    el,
    controller: { signal },
  } = plot;
  el.addEventListener("webglcontextlost", () => (plot.isContextLost = true), true);
  host.getWidget(`anywidget:${model}`).then((k3d) => signal.aborted || k3d.render({ el, signal }));
  return plot;
}

export function releasePlot(plot) {
  if (!plot) return;
  plot.el.style.cssText = HIDDEN_STYLE;
  document.body.append(plot.el);
  if (plotPool.push(plot) > MAX_POOL_SIZE) {
    const oldest = plotPool.shift();
    oldest.controller.abort();
    oldest.el.remove();
  }
}
