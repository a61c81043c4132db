"""The `workbench` command. Libraries load only once a subcommand needs them, so that it starts at once."""

import sys

import typer

from workbench.commands.fit import fit
from workbench.commands.lab import lab
from workbench.commands.report import report

app = typer.Typer(
    help="Pieces, dimension, geodesics and principal curves of point clouds.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (report, fit, lab):
    app.command()(command)


def main() -> None:
    """Run the command. Bad input gets one message and no traceback."""
    try:
        app(prog_name="workbench")
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
