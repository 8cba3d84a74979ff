// The anywidget entry point. A page never frees a widget or an imported module, so each explorer's
// own module is only this loader, and all explorers share one instance of the other modules.

const ENVELOPE_KEY = "algstat"; // as in ../frontend/jupyter.py
const RELATIVE_IMPORT = /(?<=\bfrom ")\.\/([\w.]+)(?=";)/g;
const loadedAssets = (globalThis.algstatAssets ??= new Map());

/** Import a module from `sources`. A blob URL cannot resolve relative imports, so rewrite them. */
function importModule(entryName, sources) {
  const urls = new Map();
  const getUrl = (name) => {
    if (!urls.has(name)) {
      const source = sources[name].replace(RELATIVE_IMPORT, (_, dependency) => getUrl(dependency));
      urls.set(name, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    return urls.get(name);
  };
  return import(getUrl(entryName));
}

function loadAssets(json) {
  if (!loadedAssets.has(json)) {
    const { modules, stylesheet } = JSON.parse(json);
    loadedAssets.set(json, { json, stylesheet, module: importModule("explorer.js", modules) });
  }
  return loadedAssets.get(json);
}

let renderView;
export default {
  async initialize({ model }) {
    const { json, stylesheet, module } = loadAssets(model.get("_assets"));
    model.set("_assets", json); // the shared string, so that this model's copy can be freed
    const transport = {
      initialFrame: model.get("_frame"),
      send: (message, buffers) => model.send({ [ENVELOPE_KEY]: message }, undefined, buffers),
      subscribe: (listener) =>
        model.on("msg:custom", (content, buffers) => {
          if (content?.[ENVELOPE_KEY]) listener(content[ENVELOPE_KEY], buffers);
        }),
    };
    renderView = (await module).connect(transport, stylesheet);
  },
  render: (context) => renderView(context),
};
