"""The `logitlab` command."""

import argparse
import sys
from importlib import import_module
from importlib.metadata import version
from io import TextIOWrapper
from pathlib import Path

from logitlab.failures import EXPECTED, explained


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe's code page may lack a column's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    # Everything after `run` is Snakemake's, so it is not parsed here.
    given = (
        {"command": "run", "flags": argv[1:]}
        if argv[:1] == ["run"]
        else vars(_parser().parse_args(argv))
    )
    try:
        return import_module(f"logitlab.commands.{given.pop('command')}").main(**given) or 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except EXPECTED as error:
        print(f"Error: {explained(error)}", file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="logitlab",
        description="Logistic regression and its relatives, checked against statsmodels.",
    )
    parser.add_argument("--version", action="version", version=version("logitlab"))
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a config.yaml to start from")
    init.add_argument("data", nargs="?", help="your data file; without it, the default experiment")
    init.add_argument("--target", help="the column to predict (default: the likeliest)")
    init.add_argument(
        "--explain", action="store_true", help="estimate effects on all rows, with a formula"
    )

    commands.add_parser("run", help="run the workflow; targets and flags go on to Snakemake")

    predict = commands.add_parser("predict", help="score a file with a saved model")
    predict.add_argument("model", type=Path, help="such as results/default/models/votes/newton")
    predict.add_argument("data", help="a file in any supported format")
    predict.add_argument("-o", "--output", type=Path, help="a CSV file (default: the terminal)")
    predict.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="carry this column into the output; repeat it, or list several with commas",
    )
    for key in (
        "format",
        "sheet",
        "variables",
        "encoding",
        "delimiter",
        "decimal",
        "header",
        "day-first",
        "first-year",
        "header-rows",
    ):
        predict.add_argument(f"--{key}", help="as the dataset key of that name")

    compare = commands.add_parser("compare", help="exit with 0 if two result folders agree, else 1")
    compare.add_argument("first", type=Path)
    compare.add_argument("second", type=Path)
    compare.add_argument("--rtol", type=float, default=1e-5, help="relative (default: %(default)s)")
    compare.add_argument(
        "--atol", type=float, default=1e-12, help="absolute (default: %(default)s)"
    )

    compare.add_argument(
        "--route", action="store_true", help="also compare how each solver got there"
    )

    commands.add_parser("schema", help="print the JSON schema of the config")
    return parser


if __name__ == "__main__":
    sys.exit(main())
