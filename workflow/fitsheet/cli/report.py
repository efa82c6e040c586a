"""fitsheet report: analyse one regression, with no project."""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable, Sequence

from fitsheet.pipeline.workers import Workers

LINE_WIDTH = 100
MOST_GROUPS_PRINTED = 30


def run(options: Namespace) -> None:
    """Write the report's files, and print a summary with any command worth running next."""
    # The imports below come late so that the workers import their own libraries meanwhile.
    with Workers.for_report(options.format) as workers:
        warnings = _report_by_group(workers, options) if options.by else _report(workers, options)
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _report(workers: Workers, options: Namespace) -> list[str]:
    from fitsheet.cli.options import report_config
    from fitsheet.describe.naming import Naming
    from fitsheet.describe.text.next_steps import next_steps
    from fitsheet.describe.text.summary import next_command, summary
    from fitsheet.pipeline.report import write_report
    from fitsheet.pipeline.report_command import report_command

    config = report_config(options)
    report, written, warnings = write_report(
        workers,
        config,
        options.data.absolute(),
        options.output,
        options.format,
        options.new_rows,
        options.strict,
    )
    naming = Naming(report)
    _print_paragraphs([*summary(naming, report), " ".join(next_steps(naming, report, report))])
    this_command = report_command(config.datasets["data"], config.models["report"], file=str(options.data))
    command = next_command(naming, report, report, this_command)
    if command:
        print(f"  {command}")
    print(f"\nWrote {', '.join(map(str, written))}")
    return warnings


def _report_by_group(workers: Workers, options: Namespace) -> list[str]:
    from fitsheet import formatting as fmt
    from fitsheet.cli.options import report_config
    from fitsheet.describe.naming import Naming
    from fitsheet.describe.overview import GroupsCompared
    from fitsheet.pipeline.report_by_group import write_group_reports

    overview, fit, written, warnings = write_group_reports(
        workers,
        report_config(options),
        options.data.absolute(),
        options.output,
        options.format,
        options.strict,
    )
    compared = GroupsCompared(overview, Naming(fit))
    _print_paragraphs([" ".join(compared.finding()), " ".join([*compared.sample(), *compared.errors()])])
    if len(overview.groups) <= MOST_GROUPS_PRINTED:
        table = compared.contrasts[0].table() if compared.contrasts else compared.tests_table()
        rows = [
            table.header,
            *([cell if isinstance(cell, str) else cell.text for cell in row] for row in table.rows),
        ]
        print()
        _print_paragraphs([table.caption])
        _print_aligned(rows)
    folders = fmt.count(len(overview.fitted), "folder")
    print(f"\nWrote {', '.join(map(str, written))}, and the groups' reports in {folders} there.")
    return warnings


def _print_paragraphs(paragraphs: Iterable[str]) -> None:
    print("\n\n".join(textwrap.fill(text, LINE_WIDTH, break_on_hyphens=False) for text in paragraphs if text))


def _print_aligned(rows: list[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *cells in rows:
        print(f"  {label:<{widths[0]}}", *map(str.rjust, cells, widths[1:]), sep="  ")
