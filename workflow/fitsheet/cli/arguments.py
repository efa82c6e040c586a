"""The commands and their options."""

import argparse
from collections.abc import Callable
from pathlib import Path


def _formats(*known: str) -> Callable[[str], list[str]]:
    def split(text: str) -> list[str]:
        formats = [name.strip().lower() for name in text.split(",")]
        if unknown := [name for name in formats if name not in known]:
            raise argparse.ArgumentTypeError(
                f"'{unknown[0]}' is not a format. Choose from: {', '.join(known)}"
            )
        return formats

    return split


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"fitsheet {version('fitsheet')}")
        parser.exit()


def _add_reading_options(command: argparse.ArgumentParser) -> None:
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


def _add_project(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "project", nargs="?", default=".", type=Path, metavar="DIR", help="the project (default: here)"
    )


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="fitsheet", description="Regression reports, worksheets and answer keys."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, has_project: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if has_project:
            _add_project(added)
        return added

    report = command("report", "analyse one regression, with no config", has_project=False)
    report.add_argument(
        "data", type=Path, metavar="DATA", help="a text, workbook, Parquet, SPSS or Stata file"
    )
    report.add_argument("formula", metavar="FORMULA", help='an R formula, such as "log(price) ~ carat + cut"')
    report.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("report"),
        metavar="DIR",
        help="where to write (default: report)",
    )
    report.add_argument(
        "--where", metavar="EXPR", help='keep the rows that meet a condition, such as "carat < 1"'
    )
    report.add_argument(
        "--at", action="append", default=[], metavar="x=1,g=a", help="predict at a point; may be repeated"
    )
    report.add_argument(
        "--family", metavar="NAME", help="gaussian, binomial or poisson (default: binomial for two labels)"
    )
    report.add_argument(
        "--predict", dest="new_rows", type=Path, metavar="FILE", help="write predictions.csv for its rows"
    )
    report.add_argument("--residuals", action="store_true", help="write residuals.csv, by line of the file")
    report.add_argument(
        "--inverse",
        action="append",
        type=lambda text: text.split(","),
        metavar="Y[,Y]",
        help="estimate the predictor from one case's readings; may be repeated",
    )
    report.add_argument("--level", help="the level of the intervals (default: 0.95)")
    report.add_argument(
        "--weights", metavar="COL", help="inverse variances, or a proportion's trials; may be arithmetic"
    )
    report.add_argument("--order", metavar="COL", help="the column that gives the order of collection")
    report.add_argument(
        "--cluster",
        metavar="COL",
        help="the column whose groups hold related rows, or none (default: look for one)",
    )
    report.add_argument(
        "--format", type=_formats("html", "pdf", "json"), default="html,pdf,json", metavar="html,pdf,json"
    )
    _add_reading_options(report)

    init = command("init", "start a project", has_project=False)
    init.add_argument("project", type=Path, metavar="DIR", help="the folder to create it in")
    init.add_argument("--example", action="store_true", help="copy the whole example course")
    init.add_argument("--data", type=Path, metavar="FILE", help="write a worksheet on this file")
    init.add_argument("--formula", metavar="F", help='the worksheet\'s model, such as "y ~ x"')
    _add_reading_options(init)

    build = command("build", "build a project's documents")
    build.epilog = "Options after -- go to Snakemake."
    build.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="a document with its key, a model, or public; may be repeated",
    )
    build.add_argument("--format", type=_formats("html", "pdf"), default="html,pdf", metavar="html,pdf")
    build.add_argument("--strict", action="store_true", help="fail on a warning, such as a missing glyph")

    build.add_argument(
        "--hide-answers", action="store_true", help="quote no answer in any message, as for a CI log"
    )

    issue = command(
        "issue", "pin the data of a class set, so that no later change alters it", has_project=False
    )
    issue.add_argument("name", metavar="NAME", help="a document with a roster or a variant")
    _add_project(issue)
    issue.add_argument(
        "--undo", action="store_true", help="move the pins to archive/, so that the config decides again"
    )

    watch = command("watch", "rebuild on every save and refresh the browser")
    watch.add_argument(
        "--port", type=int, default=0, help="the port on 127.0.0.1 (default: 8350, or any free one)"
    )
    watch.add_argument("--no-browser", action="store_true", help="do not open a browser")

    command("verify", "rebuild from nothing elsewhere and compare every byte")

    split = argv.index("--") if "--" in argv and argv[0] == "build" else len(argv)
    options = parser.parse_args(argv[:split])
    options.snakemake = argv[split + 1 :]
    return options
