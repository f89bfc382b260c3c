"""Mends, in a copy of the source, constructs that nvcc accepts and no option makes clang accept.

Only a complaint from clang sets a repair off, so a source that clang reads as nvcc does is never
touched. Repairs keep every line in its place.
"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from cocl.transpiler.frontend.flags import frontend_options
from cocl.transpiler.frontend.repairs.edits import HOST_CALL, Edit, Place, Repair
from cocl.transpiler.frontend.tools import ToolError

_MAX_ROUNDS = 12  # clang stops at 20 errors, and one repair can uncover the next
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (error|warning|note): (.*)", re.M)
# clang takes two declarations for overloads where nvcc sees one function, and at most warns.
_DETAILS = r"(?:(?!.*: (?:warning|error|fatal error): |\d+ \w+ .*generated).*\n)*"
_OVERLOAD_WARNING = re.compile(rf"(?m)^(?:In file included .*\n)*.*\[-Wnvcc-compat\]\n{_DETAILS}")
_OTHER_WARNING = re.compile(rf"(?m)^.*: warning: (?!.*-Wnvcc-compat).*\n{_DETAILS}")


def _repairs() -> list[Repair]:
    """Their patterns take time to compile, and most sources need none."""
    from cocl.transpiler.frontend.repairs import (
        assembly,
        functions,
        libraries,
        managed,
        names,
        syntax,
        variables,
    )

    kinds = (syntax, functions, variables, managed, names, libraries, assembly)
    return [repair for kind in kinds for repair in kind.REPAIRS]


class Repairs:
    """The mended copies of a translation unit's files, kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._texts: dict[str, str] = {}
        self._made: set[Edit] = set()  # one that did not help is not made again

    def run(self, clang: Callable[[list[str]], str]) -> str:
        """Call `clang`, with further arguments, until it succeeds or nothing more can be mended."""
        host_calls: list[ToolError] = []
        for remaining in reversed(range(_MAX_ROUNDS)):
            failed = False
            try:
                output = clang(["-Wnvcc-compat", *self._arguments()])
            except ToolError as error:
                output, failed = error.message, True
            shown = _OVERLOAD_WARNING.sub("", output)
            if HOST_CALL.search(output):
                host_calls.append(ToolError(shown))
            if not (remaining and self._mend(output)):
                break
        if not failed:
            return shown
        # What went wrong within a host function that we offered to the device is not the cause.
        raise host_calls[0] if host_calls else ToolError(shown)

    def _mend(self, diagnostics: str) -> bool:
        """Repair what clang's `diagnostics` complain of. Returns whether anything changed."""
        edits = {
            edit
            for error, notes in self._errors(diagnostics)
            for repair in _repairs()
            for edit in repair(error, notes)
        }
        applied: list[Edit] = []
        for edit in sorted(edits - self._made):
            if not applied or (applied[-1].file, applied[-1].end) <= (edit.file, edit.start):
                applied.append(edit)
        for edit in reversed(applied):
            text = self._text(edit.file)
            self._texts[edit.file] = text[: edit.start] + edit.replacement + text[edit.end :]
        self._made.update(applied)
        return bool(applied)

    def _arguments(self) -> Iterator[str]:
        """What makes clang read the copies, under the names of the originals."""
        self._folder.mkdir(exist_ok=True)
        for index, (file, text) in enumerate(self._texts.items()):
            copy = self._folder / str(index)
            copy.write_bytes(text.encode("latin-1"))
            if ";" in file:  # which would end the name. clang knows a file by its inode.
                link = copy.with_suffix(".link")
                link.unlink(missing_ok=True)
                link.symlink_to(Path(file).absolute())
                file = str(link)
            yield from frontend_options("-remap-file", f"{file};{copy}")

    def _text(self, file: str) -> str:
        return self._texts.get(file) or Path(file).read_bytes().decode("latin-1")

    def _errors(self, diagnostics: str) -> list[tuple[Place, list[Place]]]:
        errors: list[tuple[Place, list[Place]]] = []
        for file, line, column, kind, message in _DIAGNOSTIC.findall(
            _OTHER_WARNING.sub("", diagnostics)
        ):
            if not os.access(file, os.R_OK):  # such as <command line>
                continue
            text = self._text(file)
            before = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)", text)[: int(line) - 1]
            place = Place(file, text, sum(map(len, before)) + int(column) - 1, message)
            if kind != "note":
                errors.append((place, []))
            elif errors:
                errors[-1][1].append(place)
        return errors
