"""Imported by the fork server, so that every worker starts with the libraries that this build needs."""

import gc
import os
import signal
import tempfile
from contextlib import suppress
from importlib import import_module

signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.disable()
# WeasyPrint's temporary font files go where they will be cleared away.
tempfile.tempdir = os.environ["MPLCONFIGDIR"]
_EXTRAS = {
    "compose": ["latex2mathml.converter"],
    "sheet": ["fitsheet.steps.variant", "fitsheet.steps.figure"],
    "publish": ["fitsheet.publishing.publish"],
}
for rule in os.environ["FITSHEET_PRELOAD"].split():
    for module in (f"fitsheet.steps.{rule}", *_EXTRAS.get(rule, ())):
        with suppress(Exception):  # the job that needs the module reports the failure
            import_module(module)
gc.enable()
