import os
import subprocess

import pytest

from cocl.cli.conformance import execution


class Workshop:
    """An empty folder in which a test writes sources and runs the compiler."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def call(self, *command, env=None, succeeds=True):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=execution.BUILD_SECONDS,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def compile(self, *arguments, **settings):
        return self.call(*execution.compiler_command(), *arguments, **settings)

    def refuse(self, *arguments, **settings):
        """The message of a compilation that must fail, and leave the folder as it was."""
        before = self.contents()
        message = self.compile(*arguments, succeeds=False, **settings).stderr
        assert self.contents() == before
        return message

    def contents(self):
        return {file: file.is_file() and file.read_bytes() for file in self.folder.rglob("*")}


@pytest.fixture
def shop(tmp_path):
    """The folder's name has a space and an accent, which no step may trip over."""
    folder = tmp_path / "mon café"
    folder.mkdir()
    return Workshop(folder)
