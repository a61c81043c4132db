"""Time everything a user can do, and print it as Markdown tables.

    python benchmarks/speed.py                 # every area
    python benchmarks/speed.py curves files    # some
    python benchmarks/speed.py -k million      # only the rows whose name has this in it

Peers come from the `peers` extra.
"""

import argparse
from importlib import import_module
from itertools import chain

from timing import HEADER, print_table, row

AREAS = ("curves", "published_scheme", "surfaces", "clouds", "files", "figures", "dashboards", "commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("areas", nargs="*", default=AREAS, help=", ".join(AREAS))
    parser.add_argument("-k", default="", help="text that a row's name must contain")
    options = parser.parse_args()
    for area in options.areas:
        module = import_module(area)
        print(f"### {module.__doc__.splitlines()[0].rstrip('.')}\n")
        print_table(chain([HEADER], (row(case) for case in module.cases() if options.k in case.name)))


if __name__ == "__main__":
    main()
