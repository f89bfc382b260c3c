"""Debug information and loop hints. Nodes are tokenized on demand, as few are ever needed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cocl.transpiler.errors import Location
from cocl.transpiler.ir.instructions import Locator, nowhere
from cocl.transpiler.reader.tokens import Tokens, name_of

_LIBRARY_FOLDERS = ("/runtime/include/", "/usr/include/", "/include/c++/")


class Metadata:
    def __init__(self, definitions: dict[str, str]) -> None:
        self._definitions = definitions

    def _node(self, reference: str | None) -> Tokens:
        return Tokens(self._definitions.get(reference or "", ""))

    def field(self, reference: str | None, key: str) -> str | None:
        """The first token of a field of a specialised node such as `!DILocation(line: 3)`."""
        return self._node(reference).after(key, ahead=2)

    def name(self, reference: str | None) -> str:
        """The source name of a function or variable."""
        return name_of(self.field(reference, "name") or "")

    def locator(self, reference: str | None) -> Locator:
        return partial(self._locate, reference) if reference else nowhere

    def _locate(self, reference: str) -> Location | None:
        """The innermost of the inlined calls that is in the user's own code."""
        frames = [frame for frame in self._frames(reference) if frame.line]
        own = (f for f in frames if not any(folder in f.file for folder in _LIBRARY_FOLDERS))
        return next(own, frames[-1] if frames else self._start_of_function(reference))

    def _start_of_function(self, reference: str) -> Location | None:
        """For code that the optimiser merged from several lines."""
        scope = self.field(reference, "scope")
        return self._locate(scope) if scope else None

    def _frames(self, reference: str | None) -> Iterator[Location]:
        while reference:
            file = self.field(reference, "file") or self.field(
                self.field(reference, "scope"), "file"
            )
            path = Path(name_of(self.field(file, "directory") or ""))
            path /= name_of(self.field(file, "filename") or "")
            if path.is_relative_to(Path.cwd()) and "/runtime/include/" not in str(path):
                path = path.relative_to(Path.cwd())
            line, column = (int(self.field(reference, key) or 0) for key in ("line", "column"))
            yield Location(str(path), line, column)
            reference = self.field(reference, "inlinedAt")

    def forbids_unrolling(self, loop: str | None) -> bool:
        hints = (self._node(each).items for each in self._node(loop).items)
        return any('!"llvm.loop.unroll.disable"' in hint for hint in hints)
