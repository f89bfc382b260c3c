"""The `cocl` command. Sub-commands import what they need only when they run."""

import argparse
import importlib
import signal
from collections.abc import Sequence

from cocl.cli.conformance import command as conformance

PLAIN_COMMANDS = {
    "devices": "list the OpenCL devices and what each can do",
    "env": 'print the settings that make cocl stand in for nvcc: eval "$(cocl env)"',
}
"""Sub-commands without options, each a function `run() -> int` in the module of its name."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a sub-command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="cocl", description="Run CUDA programs on OpenCL devices. See also cocl-compile."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in PLAIN_COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    conformance.add_arguments(
        commands.add_parser(
            "conformance", help=conformance.SUMMARY, description=conformance.SUMMARY
        )
    )
    options = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    try:
        if options.command == "conformance":
            return conformance.run(options)
        status: int = importlib.import_module(f"cocl.cli.{options.command}").run()
    except KeyboardInterrupt:
        return 130
    return status


if __name__ == "__main__":
    raise SystemExit(main())
