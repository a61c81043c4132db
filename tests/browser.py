"""A headless Chromium for the tests, which can reach files and loopback and nothing else."""

import os
import re
import shutil

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
OUTSIDE = re.compile(r"^https?://(?!(127\.0\.0\.1|localhost)[:/])")
PATIENCE_MS = 120_000  # without a GPU, a 3D scene is drawn in software


@pytest.fixture(scope="session")
def chromium_path():
    names = [os.environ.get("WORKBENCH_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium on PATH: install it, or set WORKBENCH_CHROMIUM to its executable")
    return path


@pytest.fixture
def outside_requests():
    """The addresses that `page` asked for and was refused."""
    return []


@pytest.fixture
def page(chromium_path, outside_requests):
    # Playwright keeps an event loop running, which would break later tests that run notebooks,
    # so it lives for one test only.
    from playwright.sync_api import sync_playwright

    def refuse(route):
        outside_requests.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path, args=QUIET)
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.route(OUTSIDE, refuse)
        yield page
        browser.close()
