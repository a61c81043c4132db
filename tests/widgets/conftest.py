"""A real JupyterLab on loopback, and a hand to work the dashboards in it."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import numpy as np
import pytest
from skimage.io import imread


class Lab:
    """A notebook, open and run in the browser."""

    def __init__(self, page, server, folder):
        self.page, self.server, self.folder = page, server, folder

    def run(self, code):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        name = f"{time.time_ns()}.ipynb"
        nbformat.write(notebook, self.folder / name)
        self.open(f"lab/tree/{name}")

    def open(self, address):
        self.page.goto(f"{self.server['url']}{address}?reset&token={self.server['token']}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        self.wait_for_scene("data.length > 0")

    def scene(self, expression):
        """Evaluate JavaScript in which `data` and `plot` are those of the main view."""
        return self.page.evaluate(self._in_scene(expression))

    def wait_for_scene(self, condition):
        self.page.wait_for_function(self._in_scene(condition), polling=200)

    def wait_for_status(self, text):
        self.page.locator(".wb-status", has_text=text).wait_for()

    def choose(self, label, option):
        self._control(label).locator("select").select_option(label=option)

    def slide(self, label, notches):
        for _ in range(abs(notches)):
            self._control(label).locator(".noUi-handle").press("ArrowRight" if notches > 0 else "ArrowLeft")

    def press(self, label):
        self.page.locator(".wb-dashboard").get_by_text(label, exact=True).first.click()

    def upload(self, name, contents):
        file = {"name": name, "mimeType": "text/plain", "buffer": contents}
        self.page.locator(".wb-source input[type=file]").set_input_files(file)

    def click_point(self, trace, index):
        """Click, as quickly as a person does, where a point of a 3D trace is on the screen."""
        x, y = self.scene(f"({SCREEN_POSITION})(plot, {trace}, {index})")
        self.page.mouse.move(x + 1, y)
        self.page.mouse.move(x, y)
        self.page.mouse.click(x, y)

    def colored_pixels(self, color):
        """How many pixels of the main view's own canvas, legend apart, are near an (r, g, b) colour."""
        picture = imread(io.BytesIO(self.page.locator(".wb-scene canvas").last.screenshot()))
        return (np.abs(picture[..., :3].astype(int) - color).max(axis=2) < 30).sum()

    def drag_scene(self, dx, while_held=lambda: None):
        box = self.page.locator(".wb-scene").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx / 2, y, steps=2)
        while_held()
        self.page.mouse.move(x + dx, y, steps=2)
        self.page.mouse.up()

    def _control(self, label):
        named = self.page.get_by_text(label, exact=True)
        return (
            self.page.locator(".wb-dashboard .widget-inline-hbox")
            .filter(has=named)
            .filter(visible=True)
            .first
        )

    @staticmethod
    def _in_scene(expression):
        return f"""() => {{
            const plot = document.querySelector('.wb-scene .js-plotly-plot'), data = plot?._fullData ?? [];
            return {expression};
        }}"""


SCREEN_POSITION = """(plot, trace, index) => {
    const scene = plot._fullLayout.scene._scene, { model, view, projection } = scene.glplot.cameraParams;
    const times = (m, v) => v.map((_, i) => v.reduce((sum, x, j) => sum + m[4 * j + i] * x, 0));
    const point = [...'xyz'].map((axis, i) => plot._fullData[trace][axis][index] * scene.dataScale[i]);
    const [x, y, , w] = [model, view, projection].reduce((v, m) => times(m, v), [...point, 1]);
    const box = scene.glplot.canvas.getBoundingClientRect();
    return [box.left + box.width * (1 + x / w) / 2, box.top + box.height * (1 - y / w) / 2];
}"""


@contextmanager
def serve(folder):
    """The address and token of a `workbench lab` that keeps everything in `folder` and fetches nothing."""
    homes = {f"JUPYTER{name}_DIR": str(folder / name) for name in ("_RUNTIME", "_CONFIG", "_DATA")}
    notices = (
        folder / "_CONFIG/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    )
    notices.parent.mkdir(parents=True)
    notices.write_text('{"fetchNews": "false"}')  # or a question covers the buttons
    options = [
        "--ip=127.0.0.1",
        "--port=0",
        "--no-browser",
        "--allow-root",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "workbench", "lab", str(folder), "--", *options]
    with subprocess.Popen(command, cwd=folder, env=os.environ | homes, stderr=subprocess.DEVNULL) as process:
        record = folder / "_RUNTIME" / f"jpserver-{process.pid}.json"
        try:
            while not (record.exists() and record.stat().st_size):
                assert process.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            yield json.loads(record.read_text())
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def lab_server(chromium_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with serve(folder) as server:
        yield server, folder


@pytest.fixture
def lab(page, lab_server):
    yield Lab(page, *lab_server)
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


@pytest.fixture
def reproduced():
    """`reproduced(dashboard, **given)`: whether its code, run with those names, draws its figure."""

    def check(dashboard, **given):
        exec(dashboard.code.removesuffix("figure.show()\n"), given)
        return given["figure"].to_json() == dashboard.figure.to_json()

    return check
