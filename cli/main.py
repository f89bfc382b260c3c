"""The `cocl` command. Sub-commands import what they need only when they run."""

import argparse
import importlib
import signal
from collections.abc import Sequence

from cocl.cli.check import command as check
from cocl.cli.conformance import command as conformance
from cocl.cli.profile import command as profile
from cocl.cli.scan import command as scan

PLAIN_COMMANDS = {
    "devices": "list the OpenCL devices and what each can do, and check the installation",
    "env": 'print the settings that make cocl stand in for nvcc: eval "$(cocl env)"',
}
"""Sub-commands without options, each a function `run() -> int` in the module of its name."""

COMMANDS = {"check": check, "conformance": conformance, "profile": profile, "scan": scan}
"""Sub-commands with options: modules with `SUMMARY`, `add_arguments` and `run(options)`."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a sub-command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="cocl", description="Run CUDA programs on OpenCL devices. See also cocl-compile."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in PLAIN_COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    for name, module in COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        )
    options = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly when `head` has read enough.
    try:
        if options.command in COMMANDS:
            return int(COMMANDS[options.command].run(options))
        status: int = importlib.import_module(f"cocl.cli.{options.command}").run()
    except KeyboardInterrupt:
        return 130
    return status


if __name__ == "__main__":
    raise SystemExit(main())
