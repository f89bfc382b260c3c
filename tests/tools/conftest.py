import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def cocl():
    """The start of a command line."""
    return [sys.executable, "-m", "cocl.cli.main"]


@pytest.fixture(scope="session")
def profiled(compile_cuda):
    return compile_cuda(Path(__file__).with_name("profiled.cu").read_text())
