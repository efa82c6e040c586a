"""fitsheet report: analyse one regression, with no project."""

import sys
import textwrap
from argparse import Namespace

from fitsheet.pipeline.workers import Workers

LINE_WIDTH = 100


def run(options: Namespace) -> None:
    """Write the report's files, and print a summary with any command worth running next."""
    with Workers.for_report(options.format) as workers:
        # These come late so that the workers import their own libraries meanwhile.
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
    paragraphs = [*summary(naming, report), " ".join(next_steps(naming, report, report))]
    print("\n\n".join(textwrap.fill(text, LINE_WIDTH, break_on_hyphens=False) for text in paragraphs if text))
    this_command = report_command(config.datasets["data"], config.models["report"], file=str(options.data))
    command = next_command(naming, report, report, this_command)
    if command:
        print(f"  {command}")
    print(f"\nWrote {', '.join(map(str, written))}")
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
