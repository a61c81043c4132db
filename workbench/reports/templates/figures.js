// Browsers allow 16 WebGL contexts to a page and blank the oldest beyond that, and each 3D scene takes one.
// So the figures nearest the reader are drawn, as many as fit, and the others wait until scrolled to.
const MAX_SCENES = 14;

const figures = [...document.querySelectorAll(".figure")].map((div) => {
  const source = div.nextElementSibling.textContent;
  const solids = JSON.parse(source).data.filter((trace) => /3d$|^(surface|cone)$/.test(trace.type));
  return { div, source, scenes: new Set(solids.map((trace) => trace.scene ?? "scene")).size };
});

function distance({ div }) {
  const { top, bottom } = div.getBoundingClientRect();
  return Math.abs((top + bottom - innerHeight) / 2);
}

function erase(figure) {
  const canvases = [...figure.div.querySelectorAll(".gl-container canvas")];
  Plotly.purge(figure.div);
  canvases.forEach((canvas) => canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext());
  delete figure.div.dataset.drawn;
}

// Panels are there to be compared, so turning one turns the others.
function turnTogether(div) {
  div.on("plotly_relayout", (change) => {
    const turned = Object.keys(change).filter((key) => key.endsWith(".camera"));
    if (turned.length !== 1) return; // our own answer turns several
    const scenes = Object.keys(div.layout).filter((key) => key.startsWith("scene"));
    Plotly.relayout(div, Object.fromEntries(scenes.map((scene) => [`${scene}.camera`, change[turned[0]]])));
  });
}

async function drawNearest() {
  let scenes = 0;
  const nearest = [...figures].sort((a, b) => distance(a) - distance(b));
  const wanted = nearest.filter((figure, rank) => (scenes += figure.scenes) <= MAX_SCENES || !figure.scenes || !rank);
  figures.filter((figure) => figure.div.dataset.drawn && !wanted.includes(figure)).forEach(erase);
  for (const figure of wanted.filter((figure) => !figure.div.dataset.drawn)) {
    await Plotly.newPlot(figure.div, { ...JSON.parse(figure.source), config: CONFIG });
    if (figure.scenes > 1) turnTogether(figure.div);
    figure.div.dataset.drawn = "yes";
    await new Promise((resume) => setTimeout(resume)); // lets the page show what is ready
  }
}

let queue = Promise.resolve();
const observer = new IntersectionObserver(() => (queue = queue.then(drawNearest).catch(console.error)));
figures.forEach(({ div }) => observer.observe(div));

// The wheel scrolls the page until a figure has been clicked, or the reader could not get past it.
for (const { div } of figures) {
  let held = false;
  div.addEventListener("pointerdown", () => (held = true), true);
  div.addEventListener("pointerleave", () => (held = false));
  div.addEventListener("wheel", (event) => held || event.stopPropagation(), { capture: true, passive: true });
}
