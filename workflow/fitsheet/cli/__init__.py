"""The command line. Each command's module is imported only when it runs, so that --help is instant."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module

from fitsheet.cli.arguments import parse_arguments
from fitsheet.errors import FitsheetError


def run(argv: list[str]) -> int:
    try:
        options = parse_arguments(argv)
        return import_module(f"fitsheet.cli.{options.command}").run(options) or 0
    except FitsheetError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return (
            2
            if isinstance(error, PermissionError | FileExistsError | NotADirectoryError | IsADirectoryError)
            else 1
        )
    except KeyboardInterrupt:
        print("Stopped. Nothing was lost.", file=sys.stderr)
        return 1


def main() -> None:
    # Starting up only allocates, so frequent collections find nothing.
    gc.set_threshold(100_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    # An ordinary exit would wait up to a second for a timer that Snakemake leaves running.
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(status)
