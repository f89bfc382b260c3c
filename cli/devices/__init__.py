"""`cocl devices`: the OpenCL devices, and whatever is wrong with the installation.

Drivers are loaded only in other processes, so one that crashes or hangs can be named.
"""

import os
import re
import sys
from collections.abc import Iterable

from cocl.cli.devices import checks, trials


def run() -> int:
    """Returns 0 if programs can run, although there may be other problems."""
    problems = _list_devices() or list(checks.runtime())
    found = _tell(problems) + _tell(checks.drivers()) + _tell(checks.cache())
    if not found + _tell(checks.compilers()):
        print("The drivers, the runtime, the cache and the compilers work.")
    return 1 if problems else 0


def _list_devices() -> list[str]:
    """Print the list. Returns why programs would get no device, if they would not."""
    listed = 0
    problems: list[str] = []
    while True:  # it goes on after a device whose driver has crashed
        trial = trials.run_module("listing", str(listed))
        print(trial.output, end="", flush=True)
        if trial.status == 0 and trial.errors and os.environ.get("COCL_LOG"):
            print(trial.errors, file=sys.stderr)
        if trial.status in (0, trials.REFUSED):
            return problems + ([trial.errors] if trial.status else [])
        headings = re.findall(r"^([* ]) \d+: (.*)", trial.output, re.MULTILINE)
        if not headings:
            return [f"listing the devices {trial.failure}"]
        listed += len(headings)
        mark, device = headings[-1]
        problem = f"update the driver of {device}, or avoid it by COCL_DEVICE: it {trial.failure}"
        if mark == "*":
            problems.append(problem)
        else:
            _tell([problem])


def _tell(problems: Iterable[str]) -> int:
    texts = list(problems)
    for text in texts:
        print(f"cocl: {text}".replace("\n", "\n    "), file=sys.stderr)
    return len(texts)
