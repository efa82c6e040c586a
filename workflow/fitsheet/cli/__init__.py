"""The command line. Each command's module is imported only when it runs, so that --help is instant."""

import gc
import os
import signal
import sys
from importlib import import_module

STOPPED = "Stopped. Nothing was lost.\n"


def _stop_at_once(*_: object) -> None:
    """An exception in the middle of an import can come out as another, or as a traceback."""
    os.write(2, STOPPED.encode())
    os._exit(1)


def on_interrupt(unwind: bool) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler if unwind else _stop_at_once)


def run(argv: list[str]) -> int:
    on_interrupt(unwind=False)
    from fitsheet.cli.arguments import parse_arguments
    from fitsheet.errors import FitsheetError, without_answers

    options = parse_arguments(argv)
    command = import_module(f"fitsheet.cli.{options.command}")
    try:
        on_interrupt(unwind=True)
        return command.run(options) or 0
    except FitsheetError as error:
        print(
            f"error: {without_answers(error) if getattr(options, 'hide_answers', False) else error}",
            file=sys.stderr,
        )
        return error.exit_status
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return (
            2
            if isinstance(error, PermissionError | FileExistsError | NotADirectoryError | IsADirectoryError)
            else 1
        )
    except KeyboardInterrupt:
        sys.stderr.write(STOPPED)
        return 1


def main() -> None:
    # Starting up only allocates, so frequent collections find nothing, and neither would a last one.
    gc.set_threshold(100_000)
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    on_interrupt(unwind=False)
    gc.freeze()
    sys.exit(status)
