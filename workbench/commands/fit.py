"""`workbench fit`: a file of points in, a file of curves out."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from workbench.curves import PrincipalFlow

MOST_CURVES_LISTED = 10
QUIET_SECONDS = 2  # a quicker fit shows no progress


def _reading(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Reading the file")


def _fitting(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="The fit")


@contextmanager
def _warnings_as_lines() -> Iterator[None]:
    """Print warnings plainly, at the end; after an error, that is the only message."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        typer.echo(f"Warning: {message}", err=True)


@_warnings_as_lines()
def fit(
    file: Annotated[
        Path, typer.Argument(help="A text table, xlsx, Parquet, GeoJSON, QuakeML, npy, npz, mat or mesh.")
    ],
    out: Annotated[Path, typer.Option(help="Where the curves go: .geojson, .gmt, .csv, .xlsx or .parquet.")],
    rows: Annotated[
        Path | None,
        typer.Option(help="Also write each input row with its curve, arc length, offset and outlier flag."),
    ] = None,
    columns: Annotated[
        str | None, _reading("Names if there is no header (lon,lat,depth), or changes (ra=lon).")
    ] = None,
    use: Annotated[str | None, _reading("The coordinate columns, such as phi,psi.")] = None,
    weights: Annotated[str | None, _reading("A column of weights.")] = None,
    encoding: Annotated[str, _reading("The text encoding, such as cp1252 or utf-16.")] = "utf-8-sig",
    decimal: Annotated[str | None, _reading("The decimal mark, if the file does not show it.")] = None,
    key: Annotated[str | None, _reading("The sheet or array, if there are several.")] = None,
    surface: Annotated[
        str | None,
        _fitting(
            "plane, sphere, sphere:2, torus:1,0.4, flat-torus:360,360, a mesh file, or sampled:FILE to "
            "learn it from points. By default the globe, if the file has longitudes and latitudes."
        ),
    ] = None,
    topology: Annotated[str, _fitting("auto, open, closed or network.")] = "auto",
    bandwidth: Annotated[
        float | None, _fitting("In the surface's units (km on the globe); by default from the data.")
    ] = None,
    alignment: Annotated[float, _fitting("The weight λ of the data's principal direction.")] = 0.0,
    ends: Annotated[str | None, _fitting("Two points to pin the curve to, such as 98.5,-1/178,-39.")] = None,
    bridge_gaps: Annotated[bool, _fitting("Carry curves across gaps in the data.")] = False,
    bootstrap: Annotated[int, _fitting("Add a 95% band from this many resamples, such as 200.")] = 0,
    groups: Annotated[
        str | None, _fitting("A column of labels, such as tracks, whose rows are resampled together.")
    ] = None,
) -> None:
    """Fit principal curves to a file of points and write them out."""
    from tqdm import tqdm

    import workbench as wb
    from workbench import io
    from workbench.io.export import CURVE_SUFFIXES, check_destination
    from workbench.io.positions import coordinate_columns
    from workbench.io.sheets import TABLE_SUFFIXES

    _refuse_overlap([file, out, rows])
    table = io.read_points(file, columns=columns, encoding=encoding, decimal=decimal, key=key)
    shape = io.choose_surface(surface, table, use)
    check_destination(out, CURVE_SUFFIXES, shape)
    if rows:
        check_destination(rows, TABLE_SUFFIXES, shape)
    table = io.placed(table, shape, use)
    X, weight = io.coordinates(table, shape, use), io.column(table, weights) if weights else None
    labels = table[io.names.look_up(table, groups)] if groups else None

    flow = wb.PrincipalFlow(
        shape,
        bandwidth="auto" if bandwidth is None else bandwidth,
        alignment=alignment,
        topology=topology,
        ends=io.two_points(ends) if ends else None,
        bridge_gaps=bridge_gaps,
    )
    with tqdm(desc="Fitting", unit=" steps", delay=QUIET_SECONDS, leave=False) as progress:

        def advance(_: object) -> None:  # returning `update`'s True would cancel the fit
            progress.update()

        flow.fit(X, sample_weight=weight, callback=advance)
    if not flow.curves_:
        raise ValueError(f"Nothing was written. {flow.reason_}")
    band = None
    if bootstrap:
        band = wb.bootstrap(flow, X, n_resamples=bootstrap, groups=labels)

    with ExitStack() as drafts:  # both files or neither
        io.write_curves(flow, drafts.enter_context(io.atomic_path(out)), band)
        if rows:
            io.write_rows(flow, table, drafts.enter_context(io.atomic_path(rows)), use)
    typer.echo(f"Fitted the columns {io.names.listing(coordinate_columns(table, shape, use))}.")
    typer.echo(_summary(flow))
    if band:
        typer.echo(f"The same topology came back in {band.topology_stability:.0%} of {bootstrap} resamples.")
    typer.echo(f"Wrote {out}" + (f" and {rows}" if rows else ""))


def _refuse_overlap(paths: list[Path | None]) -> None:
    given = [path.expanduser().resolve() for path in paths if path]
    for place, path in enumerate(given):
        # `samefile` sees through file systems that ignore case.
        if any(
            path == other or (path.exists() and other.exists() and path.samefile(other))
            for other in given[:place]
        ):
            raise ValueError(f"{path} would be overwritten. Give FILE, --out and --rows different names.")


def _summary(flow: "PrincipalFlow") -> str:
    def length(value: float) -> str:
        return f"{value:.5g} {flow.surface.unit}".rstrip()

    counts = f"{len(flow.outliers_):,} points, {flow.outliers_.sum():,} outliers"
    lines = [f"{counts}, bandwidth {length(flow.bandwidth_)}"]
    for index, curve in enumerate(flow.curves_[:MOST_CURVES_LISTED]):
        lines.append(
            f"  curve {index}: {'closed' if curve.closed else 'open'}, length {length(curve.length)}"
        )
    if len(flow.curves_) > MOST_CURVES_LISTED:
        lines.append(f"  and {len(flow.curves_) - MOST_CURVES_LISTED} shorter curves")
    return "\n".join(lines)
