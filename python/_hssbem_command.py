"""Starts the hssbem command. This lies outside the package, so that the command does not wait for NumPy's import."""

from __future__ import annotations

import os
import signal
import sys
from typing import NoReturn

PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "hssbem", "native", "hssbem")


def main() -> NoReturn:
    if not os.path.exists(PROGRAM):
        sys.exit("hssbem: the package was built without the command: install libpng-dev, and build it again")
    # Python ignores these signals, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["hssbem", *sys.argv[1:]])
