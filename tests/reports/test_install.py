"""The package as a user gets it: installed away from the checkout, from a wheel and from a git URL."""

import os
import site
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

import pytest

from workbench import reports
from workbench.reports.library import notebook_folder

CHECKOUT = Path(__file__).parents[2]


def call(*command, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What to give pip."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    [repository] = (folder / "unpacked").iterdir()
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        call("git", *command, cwd=repository)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{repository.as_uri()}"}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """A virtual environment that borrows our dependencies, so that no index is needed."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return folder


def test_a_checkout_keeps_the_notebooks_beside_the_package():
    assert notebook_folder() == CHECKOUT / "notebooks"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_earthquake_report_runs_once_installed(source, sources, environment, tmp_path):
    python, workbench = environment / "bin/python", environment / "bin/workbench"
    variables = os.environ | {"PYTHONPATH": "", "NUMBA_CACHE_DIR": str(environment / "kernels")}
    away = {"cwd": tmp_path, "env": variables}
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--force-reinstall"]
    call(python, "-m", "pip", "install", *offline, sources[source], **away)

    where = "from workbench.reports.library import notebook_folder; print(notebook_folder())"
    assert Path(call(python, "-c", where, **away).strip()).is_relative_to(environment)
    listing = call(workbench, "report", **away)
    assert all(f"{name}: " in listing for name in reports.available())

    quick = ["-p", "region", "russia-alaska", "-p", "published", "false", "-p", "n_resamples", "0"]
    call(workbench, "report", "earthquakes", *quick, **away)
    report = reports.Report.read(tmp_path / "reports/earthquakes.html")
    assert report.numbers["russia_alaska_median"] < 35
    assert "Compiling for this machine" not in report.html.read_text(encoding="utf-8")
