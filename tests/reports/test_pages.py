"""Reports as their reader meets them: opened from a file, with no network."""

import io

import numpy as np
import pytest
from skimage.io import imread

pytestmark = [pytest.mark.browser, pytest.mark.slow]

DRAWN = "div => div.dataset.drawn"


def scrolled_to(page, figure):
    figure.evaluate("div => div.scrollIntoView({block: 'center'})")
    page.wait_for_function(DRAWN, arg=figure.element_handle())
    return figure


def coloured_pixels(page, figure):
    """How much of a figure is data, and not grey axes, a pale surface or the legend at its foot."""
    box = figure.bounding_box()
    pixels = imread(io.BytesIO(page.screenshot(clip=box | {"height": box["height"] - 50})))
    return np.count_nonzero(np.ptp(pixels[..., :3], axis=2) > 55)


@pytest.mark.parametrize("name", ["earthquakes", "plates", "sphere", "dimension"])
def test_every_figure_is_drawn_with_no_outside_request(report, page, outside_requests, name):
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.goto(report(name).html.as_uri())
    figures = page.locator(".figure").all()
    assert len(figures) >= 3
    for number, figure in enumerate(figures):
        assert coloured_pixels(page, scrolled_to(page, figure)) > 200, f"figure {number} is blank"
    assert page.locator("table.claims").is_visible()
    assert (problems, outside_requests) == ([], [])


def test_the_controls_work(report, page):
    page.goto(report("sphere").html.as_uri())
    assert not page.locator(".code").first.is_visible()

    panels = scrolled_to(page, page.locator(".figure").first)
    eyes = "div => ['scene', 'scene3'].map((scene) => div.layout[scene].camera.eye)"
    before, box = panels.evaluate(eyes), panels.bounding_box()
    page.mouse.move(box["x"] + 150, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"] + 200, steps=3)
    page.mouse.up()
    page.wait_for_function(
        f"([div, x]) => ({eyes})(div)[1].x != x", arg=[panels.element_handle(), before[1]["x"]]
    )
    first, third = panels.evaluate(eyes)
    assert first == pytest.approx(third)

    film = scrolled_to(page, page.locator(".figure").last)
    pieces = "div => [...div._fullData.at(-1).x].filter(Number.isNaN).length"
    assert film.evaluate(pieces) == 1
    film.get_by_text("Play").click(force=True)
    page.wait_for_function(f"div => ({pieces})(div) == 2", arg=film.element_handle())

    page.get_by_label("Show the code").check()
    assert page.locator(".code").first.is_visible()
