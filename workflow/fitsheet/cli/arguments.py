"""The commands and their options."""

import argparse
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from fitsheet.families import FAMILIES


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    """Parse a command line. Whatever follows `--` in a build is returned as the option `snakemake`."""
    end = len(argv)
    if "--" in argv and argv[0] == "build":
        end = argv.index("--")
    options = _parser().parse_args(argv[:end])
    options.snakemake = argv[end + 1 :]
    return options


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="fitsheet", description="Regression reports, worksheets and answer keys.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    parser.set_defaults(hide_answers=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_options in (
        ("report", "analyse one regression, with no config", _add_report_options),
        ("init", "start a project", _add_init_options),
        ("build", "build a project's documents", _add_build_options),
        ("issue", "record what students were given, so that no later edit alters it", _add_issue_options),
        ("watch", "rebuild on every save and refresh the browser", _add_watch_options),
        ("verify", "rebuild from nothing elsewhere and compare every byte", _add_project),
        ("diff", "say what moved between two reports/ folders, as Markdown", _add_diff_options),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        add_options(commands.add_parser(name, help=summary, description=description))
    return parser


def _add_report_options(command: ArgumentParser) -> None:
    command.add_argument(
        "data", type=Path, metavar="DATA", help="a text, workbook, Parquet, SPSS or Stata file"
    )
    command.add_argument(
        "formula", metavar="FORMULA", help='an R formula, such as "log(price) ~ carat + cut"'
    )
    command.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("report"),
        metavar="DIR",
        help="where to write (default: report)",
    )
    command.add_argument(
        "--where", metavar="EXPR", help='keep the rows that meet a condition, such as "carat < 1"'
    )
    command.add_argument(
        "--at", action="append", default=[], metavar="x=1,g=a", help="predict at a point; may be repeated"
    )
    _add_family(command)
    command.add_argument(
        "--effect",
        action="append",
        metavar="TERM",
        help="the term that the report is about (default: the first); may be repeated",
    )
    command.add_argument("--design", metavar="NAME", help="observational (the default) or randomised")
    command.add_argument(
        "--predict", dest="new_rows", type=Path, metavar="FILE", help="write predictions.csv for its rows"
    )
    command.add_argument("--residuals", action="store_true", help="write residuals.csv, by line of the file")
    command.add_argument(
        "--inverse",
        action="append",
        type=lambda text: text.split(","),
        metavar="Y[,Y]",
        help="estimate the predictor from one case's readings; may be repeated",
    )
    command.add_argument("--level", help="the level of the intervals (default: 0.95)")
    command.add_argument(
        "--weights", metavar="COL", help="inverse variances, or a proportion's trials; may be arithmetic"
    )
    command.add_argument(
        "--sampling-weights", metavar="COL", help="a survey's weights, with errors that allow for them"
    )
    command.add_argument("--order", metavar="COL", help="the column that gives the order of collection")
    command.add_argument(
        "--cluster",
        action="append",
        metavar="COL",
        help="the column whose groups hold related rows, or none; repeat for two that cross (default: look)",
    )
    command.add_argument("--by", metavar="COL", help="write a report for each group, and an overview")
    _add_format(command, usual=("html", "pdf", "json"))
    command.add_argument("--strict", action="store_true", help="fail on a warning, such as a missing glyph")
    _add_reading_options(command)


def _add_init_options(command: ArgumentParser) -> None:
    command.add_argument("project", type=Path, metavar="DIR", help="the folder to create it in")
    command.add_argument("--example", action="store_true", help="copy the whole example course")
    command.add_argument(
        "--analysis", action="store_true", help="write a private memo and a workflow, and share no data"
    )
    command.add_argument("--data", type=Path, metavar="FILE", help="write a worksheet or memo on this file")
    command.add_argument("--formula", metavar="F", help='its model, such as "y ~ x"')
    _add_family(command)
    _add_reading_options(command)


def _add_build_options(command: ArgumentParser) -> None:
    _add_project(command)
    command.epilog = "Options after -- go to Snakemake."
    command.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="a document with its key, a model, or public; may be repeated",
    )
    _add_format(command, usual=("html", "pdf"))
    command.add_argument("--strict", action="store_true", help="fail on a warning, such as a missing glyph")
    command.add_argument(
        "--hide-answers", action="store_true", help="quote no answer in any message, as for a CI log"
    )


def _add_issue_options(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME", help="a document with a key")
    _add_project(command)
    ways = command.add_mutually_exclusive_group()
    ways.add_argument(
        "--correct", action="store_true", help="change the issued key on purpose, and archive the old one"
    )
    ways.add_argument(
        "--retire",
        "--undo",
        action="store_true",
        help="move the record to archive/, so that the config decides again",
    )


def _add_watch_options(command: ArgumentParser) -> None:
    _add_project(command)
    command.add_argument(
        "--port", type=int, default=0, help="the port on 127.0.0.1 (default: 8350, or any free one)"
    )
    command.add_argument("--no-browser", action="store_true", help="do not open a browser")


def _add_diff_options(command: ArgumentParser) -> None:
    command.add_argument("old", type=Path, metavar="OLD", help="the earlier reports/ folder")
    command.add_argument("new", type=Path, metavar="NEW", help="the later one")


def _add_family(command: ArgumentParser) -> None:
    command.add_argument(
        "--family", metavar="NAME", help=f"one of {', '.join(FAMILIES)} (default: binomial for two labels)"
    )


def _add_format(command: ArgumentParser, usual: tuple[str, ...]) -> None:
    choices = (*usual, "docx", "csv")
    command.add_argument(
        "--format",
        type=_format_list(*choices),
        default=",".join(usual),
        metavar=",".join(choices),
        help=f"docx is for Word, and csv gives each table (default: {','.join(usual)})",
    )


def _add_reading_options(command: ArgumentParser) -> None:
    reading = command.add_argument_group("reading the file, where it leaves doubt")
    reading.add_argument(
        "--sheet", metavar="NAME", help="the workbook sheet (default: the first with a table)"
    )
    reading.add_argument("--header-line", metavar="N", help="the line that holds the column names")
    reading.add_argument("--data-line", metavar="N", help="the line that holds the first row of data")
    reading.add_argument("--separator", metavar="SEP", help="comma, semicolon, tab, bar, space or a symbol")
    reading.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark")
    reading.add_argument("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    reading.add_argument("--encoding", metavar="NAME", help="such as cp1251")
    reading.add_argument(
        "--missing",
        action="append",
        metavar="MARKER",
        help="a marker of missing values, or COL=MARKER; may be repeated",
    )
    reading.add_argument(
        "--numeric", action="append", metavar="COL", help="read a column of codes as numbers; may be repeated"
    )


def _add_project(command: ArgumentParser) -> None:
    command.add_argument(
        "project", nargs="?", default=".", type=Path, metavar="DIR", help="the project (default: here)"
    )


def _format_list(*choices: str) -> Callable[[str], list[str]]:
    """An argument type for some of these formats, with commas between."""

    def parse(text: str) -> list[str]:
        formats = [name.strip().lower() for name in text.split(",")]
        for name in formats:
            if name not in choices:
                raise argparse.ArgumentTypeError(
                    f"'{name}' is not a format. Choose from: {', '.join(choices)}"
                )
        return formats

    return parse


class _ShowVersion(argparse.Action):
    """Unlike argparse's own action, this looks the version up only when asked, since that is slow."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"fitsheet {version('fitsheet')}")
        parser.exit()
