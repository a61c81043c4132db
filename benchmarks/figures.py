"""Figures of fits, built and serialised for the browser."""

from collections.abc import Iterator

from timing import Case

import workbench as wb
from workbench import figures


def cases() -> Iterator[Case]:
    circles = wb.datasets.make_curves("two-circles", 2000)
    split = wb.PrincipalFlow(circles.surface, start="enclosing").fit(circles.points)
    million = wb.datasets.make_curves("ellipse", 1_000_000)
    large = wb.PrincipalFlow(million.surface).fit(million.points)
    events = wb.datasets.earthquakes()
    world = wb.PrincipalFlow(wb.Globe(), topology="network").fit(events)
    australia = wb.datasets.select_earthquakes(events, "australia")
    arc = wb.PrincipalFlow(wb.Globe(), ends=wb.datasets.region("australia").ends).fit(australia)

    drawings = {
        "A fit of 2,000 points": lambda: figures.fit(split),
        "A fit of a million points": lambda: figures.fit(large),
        "Three fits side by side": lambda: figures.compare(dict.fromkeys("abc", split)),
        f"An animation of {len(split.history_)} steps": lambda: figures.evolution(split),
        f"The globe, {len(australia):,} earthquakes": lambda: figures.globe(arc, australia),
        f"Profiles, {len(australia):,} earthquakes": lambda: figures.earthquake_profile(arc, australia),
        f"The world map, {len(events):,} earthquakes": lambda: figures.world_map(world, events),
    }
    for name, draw in drawings.items():
        yield Case(name, lambda draw=draw: draw().to_json())
