"""The notebooks that come with the package: where they are, and what parameters they take."""

import ast
import json
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

REPORT_FOLDERS = ("reproduce", "your-data")
ASSIGNMENT = re.compile(r"(?P<name>\w+)(: *(?P<type>[^=]+?))? *= *(?P<default>.+?)( +# *(?P<help>.*))?")


@dataclass(frozen=True)
class Parameter:
    default: str  # as the notebook spells it
    help: str
    is_text: bool


@dataclass(frozen=True)
class Notebook:
    path: Path
    title: str
    parameters: dict[str, Parameter]

    @property
    def name(self) -> str:
        return self.path.stem

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        # Plain JSON, since importing nbformat would make listing the reports take seconds.
        try:
            cells = json.loads(path.read_bytes())["cells"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{path} is not a Jupyter notebook. Save it again from JupyterLab.") from None
        prose = [line for cell in cells if cell["cell_type"] == "markdown" for line in _lines(cell)]
        title = next((line[2:] for line in prose if line.startswith("# ")), path.stem)
        tagged = (_lines(cell) for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
        return cls(path, title, _parameters(next(tagged, [])))

    def parameter(self, key: str) -> Parameter:
        if key not in self.parameters:
            raise ValueError(f"{self.name} has no parameter {key!r}. {_suggestion(key, self.parameters)}")
        return self.parameters[key]

    def parse(self, key: str, text: str) -> Any:
        """What `text` from the command line means as a value of the parameter `key`."""
        if not self.parameter(key).is_text:
            with suppress(ValueError, SyntaxError):
                return ast.literal_eval(text.title() if text.lower() in ("true", "false", "none") else text)
        return text


def notebook_folder() -> Path:
    """A wheel carries the notebooks inside the package; a checkout keeps them beside it."""
    package = Path(__file__).parents[1]
    return package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"


def available() -> dict[str, Notebook]:
    """The reports, by name."""
    paths = (
        path for folder in REPORT_FOLDERS for path in sorted((notebook_folder() / folder).glob("*.ipynb"))
    )
    return {path.stem: Notebook.read(path) for path in paths}


def every_report() -> Notebook:
    """A stand-in for "all", which takes any parameter that some report takes."""
    parameters = {key: each for notebook in available().values() for key, each in notebook.parameters.items()}
    return Notebook(Path("all"), "Every report, with an index of their claims", parameters)


def find(name: str | Path) -> Notebook:
    """The report of that name, or the notebook at that path."""
    if Path(name).suffix == ".ipynb":
        return Notebook.read(Path(name))
    reports = available()
    if str(name) not in reports:
        raise ValueError(f"There is no report named {str(name)!r}. {_suggestion(str(name), reports)}")
    return reports[str(name)]


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy into `folder` each notebook that it lacks, and list those. Existing files are never touched."""
    copied = []
    for source in sorted(notebook_folder().glob("*/*.ipynb")):
        target = folder / source.parent.name / source.name
        if not (source.parent.name.startswith(".") or target.exists()):
            target.parent.mkdir(parents=True, exist_ok=True)
            copied.append(shutil.copyfile(source, target))
    return copied


def _lines(cell: dict[str, Any]) -> list[str]:
    return "".join(cell["source"]).splitlines()


def _parameters(lines: list[str]) -> dict[str, Parameter]:
    """Reads `name = value  # help`, where `name: str` marks a value that is always text."""
    matches = filter(None, map(ASSIGNMENT.fullmatch, lines))
    return {m["name"]: Parameter(m["default"], m["help"] or "", m["type"] == "str") for m in matches}


def _suggestion(wrong: str, choices: Collection[str]) -> str:
    if close := get_close_matches(wrong.lower(), choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "It takes none."
