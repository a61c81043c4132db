// The browser's half of transfer.py.

const PIECE_BYTES = 4e6;

async function upload(model, file) {
  for (let start = 0; start === 0 || start < file.size; start += PIECE_BYTES) {
    const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
    model.send({ name: file.name, first: start === 0, last: start + PIECE_BYTES >= file.size }, undefined, [piece]);
  }
}

function initialize({ model }) {
  model.on("msg:custom", ({ name }, buffers) => {
    const href = URL.createObjectURL(new Blob(buffers));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  });
}

function render({ model, el }) {
  const chooser = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  chooser.onchange = () => upload(model, chooser.files[0]).then(() => (chooser.value = ""));
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-widgets jupyter-button",
    textContent: "Upload…",
    title: "A table, spreadsheet, array, GeoJSON, QuakeML or mesh file",
    onclick: () => chooser.click(),
  });
  el.append(button, chooser);
}

export default { initialize, render };
