// The browser's half of plot.py.

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "resetCameraLastSave3d"],
  toImageButtonOptions: { scale: 2 },
};
const CLICK_SLOP_PX = 4; // a press that moves farther than this is a drag
const PICK_DELAY_MS = 60; // WebGL finds the point under the pointer on its next frame

// plotly.js comes from the kernel, so that nothing needs the network. Every plot on the page shares it.
const library = (globalThis.workbenchPlotly ??= Promise.withResolvers());

function install(buffers) {
  if (library.received) return;
  library.received = true;
  const url = URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }));
  import(url).then(() => library.resolve(globalThis.Plotly));
}

// In 3D a trace that skips hovering still hides the points behind it, so let it report its position.
function clickable(trace) {
  return trace.hoverinfo === "skip" && trace.z ? { ...trace, hoverinfo: "none" } : trace;
}

function render({ model, el }) {
  const plot = el.appendChild(document.createElement("div"));
  plot.style.cssText = "position: absolute; inset: 0";
  el.style.position = "relative";

  let Plotly, newest, drawn, viewpoint, pressed, hovered, scheduled;
  let traces = [];

  function receive(message, buffers) {
    if (message.kind === "library") return install(buffers);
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
    const scene = plot._fullLayout?.scene?._scene;
    if (scene) viewpoint = { camera: scene.getCamera(), aspectratio: scene.glplot.getAspectratio() };
    const fresh = drawn?.message.subject !== message.subject;
    if (fresh) {
      clear(); // or the new scene inherits the old one's proportions
      viewpoint = undefined;
    }
    if (viewpoint && layout.scene) {
      layout.scene.camera = viewpoint.camera;
      // Without perspective, plotly zooms by stretching the axes.
      if (viewpoint.camera.projection.type === "orthographic") layout.scene.aspectratio = viewpoint.aspectratio;
    }
    Plotly.react(plot, traces.slice(), layout, CONFIG);
    if (fresh) {
      plot.on("plotly_hover", ({ points: [{ x, y, z }] }) => (hovered = z === undefined ? [x, y] : [x, y, z]));
      plot.on("plotly_unhover", () => (hovered = pressed ? hovered : undefined));
    }
    drawn = { message, ...size };
  }

  // A page may hold only 16 WebGL contexts, and plotly leaves its own to the garbage collector.
  function clear() {
    const gl = plot._fullLayout?.scene?._scene?.glplot.gl;
    Plotly?.purge(plot);
    gl?.getExtension("WEBGL_lose_context")?.loseContext();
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
  model.send({ kind: "opened", has_library: Boolean(library.received) });
  library.promise.then((loaded) => {
    Plotly = loaded;
    schedule();
  });

  return () => {
    listeners.abort();
    resizes.disconnect();
    model.off("msg:custom", receive);
    clear();
  };
}

export default { render };
