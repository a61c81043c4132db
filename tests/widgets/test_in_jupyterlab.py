"""Each dashboard worked by mouse and keyboard, in a real JupyterLab with no network."""

import zipfile

import numpy as np
import pytest

pytestmark = [pytest.mark.browser, pytest.mark.slow]

VERMILION = (213, 94, 0)
BAD_FILE = b"x,y,z\n1,2,3\n4,five,6\n7,8,9\n"
AT_LAST_STEP = """() => {
    const part = name => document.querySelector(`.wb-player ${name}`);
    return Number(part('.widget-readout').textContent) === Number(part('.noUi-handle').ariaValueMax);
}"""
EYE = "Object.values(plot._fullLayout.scene._scene.getCamera().eye)"


def has_trace(name):
    return f"data.some(trace => trace.name.startsWith({name!r}))"


def assert_bad_upload_is_explained(lab):
    lab.upload("bad.csv", BAD_FILE)
    lab.wait_for_status("Cannot read bad.csv: Column 'y' holds 'five' in row 2")


@pytest.fixture(autouse=True)
def stays_offline(outside_requests):
    yield
    assert outside_requests == []


def test_graph_dashboard(lab):
    lab.run("import workbench as wb, widgets\nwidgets.GraphDashboard(wb.datasets.make_cloud('helix', 200))")
    assert lab.colored_pixels(VERMILION) == 0
    lab.click_point(0, 5)
    lab.wait_for_scene(has_trace("Joined to row"))
    lab.click_point(0, 40)
    lab.wait_for_scene(has_trace("Path to row"))
    lab.wait_for_status("along the shape (truth")
    assert lab.colored_pixels(VERMILION) > 200

    lab.press("Clear selection")
    lab.choose("Graph", "Plain k nearest")
    lab.wait_for_scene(has_trace("Piece 0"))
    home = lab.scene(EYE)
    # An update that arrives during a drag must neither undo the turn nor count as a click.
    lab.drag_scene(120, while_held=lambda: (lab.slide("k", -9), lab.wait_for_status("joined by 1")))
    lab.wait_for_scene("data.length > 10")
    turned = lab.scene(EYE)
    assert not np.allclose(turned, home, atol=0.1)
    assert not lab.scene(has_trace("Joined"))
    lab.slide("k", 19)
    lab.wait_for_scene("data.length === 2")
    assert lab.scene(EYE) == pytest.approx(turned, abs=1e-3)

    assert_bad_upload_is_explained(lab)
    lab.upload("good.csv", b"x;y\n" + b"".join(b"%d,5;%d\n" % (i, i % 2) for i in range(30)))
    lab.wait_for_status("among 30 points")
    lab.wait_for_scene("data[0].x.length === 30")


def test_dimension_dashboard(lab):
    lab.run(
        "import workbench as wb, widgets\nwidgets.DimensionDashboard(wb.datasets.make_cloud('helix', 300))"
    )
    near = "data.find(trace => trace.name.startsWith('Near row'))"
    first = lab.scene(f"{near}.name")
    lab.click_point(0, 7)
    lab.wait_for_scene(f"{near}.name !== {first!r}")
    row = lab.scene(f"{near}.name").split()[-1]
    apart = lab.scene(
        f"[...'xyz'].map(axis => data[0][axis][7] - data[0][axis][data[0].customdata.indexOf({row})])"
    )
    assert np.linalg.norm(apart) < 0.1  # dots overlap, so the click may fall on a neighbour
    lab.page.locator(".wb-small", has_text=f"Row {row}: dimension 1").wait_for()
    size = lab.scene(f"{near}.x.length")
    lab.slide("Scale", -1)
    lab.wait_for_scene(f"{near}.x.length !== {size}")
    lab.press("auto")
    lab.wait_for_scene(f"{near}.x.length === {size}")
    assert lab.colored_pixels(VERMILION) > 50

    lab.press("Show code")
    lab.page.locator(".wb-code", has_text="wb.LocalDimension().fit(cloud)").wait_for()
    with lab.page.expect_download() as download:
        lab.press("Save")
    assert "points.csv" in zipfile.ZipFile(download.value.path()).namelist()
    assert_bad_upload_is_explained(lab)


def test_flow_dashboard(lab):
    lab.run("import workbench as wb, widgets\nwidgets.FlowDashboard(wb.datasets.make_curves('sine', 300))")
    curve = "Array.from(data.find(trace => trace.name === 'Curve').x).join()"
    automatic = lab.scene(curve)
    assert lab.colored_pixels(VERMILION) > 200
    lab.slide("Bandwidth", 1)
    lab.wait_for_scene(f"{curve} !== {automatic!r}")

    last = lab.scene(curve)
    lab.slide("Step", -2)
    lab.wait_for_scene(f"{curve} !== {last!r}")
    lab.press("Play")
    lab.wait_for_scene(f"{curve} === {last!r}")

    lab.press("Pin the ends")
    lab.wait_for_status("first point")
    points = lab.scene("data.findIndex(trace => trace.name === 'Data')")
    along = np.argsort(lab.scene(f"Array.from(data[{points}].x)"))
    lab.click_point(points, along[30])
    lab.wait_for_status("last point")
    lab.click_point(points, along[-30])
    lab.wait_for_scene("data.find(trace => trace.name === 'Pinned ends')?.x.length === 2")

    lab.choose("Data", "Sphere: two circles")
    lab.wait_for_status("2 loops")
    lab.page.wait_for_function(AT_LAST_STEP)

    lab.choose("Data", "Globe: Russia–Alaska earthquakes")
    lab.wait_for_scene("data.some(trace => trace.colorbar?.title.text.endsWith('(km)'))")
    assert lab.colored_pixels(VERMILION) > 200
    assert_bad_upload_is_explained(lab)


def test_workbench_lab_opens_on_the_tour(lab):
    lab.page.goto(f"{lab.server['url']}?token={lab.server['token']}")
    lab.page.get_by_role("heading", name="A tour of the workbench").wait_for()
    assert "explore/tour.ipynb" in lab.page.url
