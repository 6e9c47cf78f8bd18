"""The `foldwright` command."""

import signal
import sys

from ._native import run_command_line


def main() -> int:
    # Python's own handler would wait for the native code to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command_line(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
