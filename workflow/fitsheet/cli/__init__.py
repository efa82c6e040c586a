"""The command line.

Each command is the function `run(options)` of the module with its name, and may return an exit status. That
module is imported only when the command runs, so that --help is instant.
"""

import gc
import os
import sys
from importlib import import_module

from fitsheet.cli.interrupts import STOPPED, exit_on_interrupt, raise_on_interrupt


def run(argv: list[str]) -> int:
    """Run a command and return its exit status: 0 if done, 2 if the input is at fault, and otherwise 1."""
    exit_on_interrupt()
    # These imports come second, so that Ctrl-C during them shows no traceback.
    from fitsheet.cli.arguments import parse_arguments
    from fitsheet.errors import FitsheetError, explained, without_answers

    options = parse_arguments(argv)
    command = import_module(f"fitsheet.cli.{options.command}")
    try:
        raise_on_interrupt()
        return command.run(options) or 0
    except FitsheetError as error:
        message = without_answers(error) if options.hide_answers else str(error)
        print(f"error: {message}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # Whatever was reading the output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FitsheetError.exit_status
    except OSError as error:
        failure = explained(error)
        print(f"error: {failure}", file=sys.stderr)
        return failure.exit_status
    except KeyboardInterrupt:
        sys.stderr.write(STOPPED)
        return FitsheetError.exit_status


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    gc.set_threshold(100_000)  # Starting up only allocates, so frequent collections would find nothing.
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    exit_on_interrupt()
    gc.freeze()  # This skips Python's last collection, which is slow.
    sys.exit(status)
