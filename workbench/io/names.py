"""Finding a table's columns by name."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from workbench._names import role as role

Names = str | Sequence[str]
Naming = Names | Mapping[str, str]

GEOGRAPHIC = ["longitude", "latitude"]


def spellings(names: Iterable[str], standard: str) -> list[str]:
    return [name for name in names if role(name) == standard]


def names_a_position(names: Iterable[str]) -> bool:
    roles = set(map(role, names))
    return set(GEOGRAPHIC) <= roles or {"x", "y"} <= roles


def look_up(table: pd.DataFrame, name: str) -> str:
    """The column that a user means by `name`: that very one, or it in another case or spelling."""
    if name in table.columns:
        return name
    matches = [found for found in table.columns if str(found).casefold() == name.casefold()]
    if not matches and (standard := role(name)):
        matches = spellings(table.columns, standard)
    if not matches:
        raise ValueError(f"There is no column {name!r}. Choose from {listing(table.columns)}.")
    return str(matches[0])


def split(names: Names) -> list[str]:
    return [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]


def listing(names: Iterable[object], most: int = 25) -> str:
    quoted = [repr(str(name)) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def distinct(names: Iterable[object]) -> list[str]:
    """Trimmed names, with repeats marked as pandas marks them: mag, mag.1, mag.2."""
    taken: dict[str, None] = {}
    for place, given in enumerate(names):
        # pandas and R leave the header of their row labels blank.
        name = stem = str(given).strip() or (f"column {place + 1}" if place else "index")
        repeats = 0
        while name in taken:
            repeats += 1
            name = f"{stem}.{repeats}"
        taken[name] = None
    return list(taken)


def renamed(table: pd.DataFrame, naming: Naming, has_header: bool) -> list[str]:
    """The column names after the user's `columns` option."""
    if not isinstance(naming, Mapping) and all("=" in item for item in split(naming)):
        naming = dict(split(item.rsplit("=", 1)) for item in split(naming))
    if isinstance(naming, Mapping):
        changes = {look_up(table, old): new for old, new in naming.items()}
        return distinct(changes.get(name, name) for name in table.columns)
    width = table.shape[1]
    given = [str(place) for place in range(width)] if naming == "numbered" else split(naming)
    if len(given) > width or (has_header and len(given) < width):
        raise ValueError(
            f"columns gives {len(given)} names, but there are {width} columns: {listing(table.columns)}. "
            "Name them all in order, or rename some as 'old=new'."
        )
    return distinct(given + [""] * (width - len(given)))
