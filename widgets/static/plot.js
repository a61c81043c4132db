// The browser's half of plot.py.

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "resetCameraLastSave3d"],
  toImageButtonOptions: { scale: 2 },
};
const CLICK_SLOP_PX = 4; // a press that moves farther than this is a drag
const PICK_DELAY_MS = 60; // WebGL finds the point under the pointer on its next frame

// plotly.js comes from the kernel, once per page, so that nothing needs the network.
function library(model) {
  return (globalThis.workbenchPlotly ??= new Promise((resolve) => {
    model.on("msg:custom", (message, buffers) => {
      if (message.kind !== "library") return;
      const url = URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }));
      import(url).then(() => resolve(globalThis.Plotly));
    });
    model.send({ kind: "library" });
  }));
}

// In 3D a trace that skips hovering still hides the points behind it, so let it report its position.
function clickable(trace) {
  return trace.hoverinfo === "skip" && trace.z ? { ...trace, hoverinfo: "none" } : trace;
}

function render({ model, el }) {
  const plot = el.appendChild(document.createElement("div"));
  plot.style.cssText = "position: absolute; inset: 0";
  el.style.position = "relative";

  let Plotly, newest, drawn, camera, pressed, hovered, scheduled;
  let traces = [];

  function receive(message) {
    if (message.kind !== "figure") return;
    traces = message.traces.map((trace, i) => (trace === null ? traces[i] : clickable(JSON.parse(trace))));
    // A view opened between two updates waits for the complete figure that it asked for.
    if (traces.every(Boolean)) newest = message;
    schedule();
  }

  function schedule() {
    scheduled ??= requestAnimationFrame(() => {
      scheduled = undefined;
      // Drawing during a drag would snap the camera back, so the release draws instead.
      if (Plotly && newest && !pressed && el.clientWidth) draw(newest);
    });
  }

  function draw(message) {
    const size = { width: el.clientWidth, height: el.clientHeight };
    if (drawn?.message === message && drawn.width === size.width && drawn.height === size.height) return;
    const layout = { ...JSON.parse(message.layout), ...size, uirevision: message.subject };
    // plotly records the camera only when a drag ends inside the canvas, so ask the scene itself.
    camera = plot._fullLayout?.scene?._scene?.getCamera() ?? camera;
    if (drawn?.message.subject !== message.subject) camera = undefined;
    if (camera && layout.scene) layout.scene.camera = camera;
    Plotly.react(plot, traces.slice(), layout, CONFIG);
    if (!drawn) {
      plot.on("plotly_hover", ({ points: [{ x, y, z }] }) => (hovered = z === undefined ? [x, y] : [x, y, z]));
      plot.on("plotly_unhover", () => (hovered = pressed ? hovered : undefined));
    }
    drawn = { message, ...size };
  }

  function release(event) {
    if (!pressed) return;
    const moved = Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY);
    const clicked = moved <= CLICK_SLOP_PX && pressed.button === 0 && !pressed.target.closest(".modebar, .legend");
    pressed = undefined;
    if (clicked) setTimeout(() => hovered && model.send({ kind: "click", position: hovered }), PICK_DELAY_MS);
    else hovered = undefined;
    schedule();
  }

  const listeners = new AbortController();
  const options = { capture: true, signal: listeners.signal };
  plot.addEventListener("pointerdown", (event) => (pressed = event), options);
  window.addEventListener("pointerup", release, options);
  window.addEventListener("pointercancel", release, options);
  const resizes = new ResizeObserver(schedule);
  resizes.observe(el);
  model.on("msg:custom", receive);
  model.send({ kind: "opened" });
  library(model).then((loaded) => {
    Plotly = loaded;
    schedule();
  });

  return () => {
    listeners.abort();
    resizes.disconnect();
    model.off("msg:custom", receive);
    Plotly?.purge(plot);
  };
}

export default { render };
