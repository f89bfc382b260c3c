"""Debug information and loop hints. Nodes are tokenized on demand, as few are ever needed."""

import re
from functools import cache, partial
from pathlib import Path

from cocl.transpiler.errors import Location
from cocl.transpiler.ir.instructions import Locator, nowhere
from cocl.transpiler.reader.tokens import Tokens, name_of

_LIBRARY_FOLDERS = ("/runtime/include/", "/usr/include/", "/include/c++/")
_PLACE_FIELD = re.compile(r"(?<=[( ])(line|column|scope|file|inlinedAt): (!?\d+)")


class Metadata:
    def __init__(self, definitions: dict[str, str]) -> None:
        self._definitions = definitions
        # Every access is located, for the source map, and they have most of their frames in common.
        self._locate, self._frame = cache(self._find), cache(self._read_frame)
        self._path = cache(self._read_path)

    def _node(self, reference: str | None) -> Tokens:
        return Tokens(self._definitions.get(reference or "", ""))

    def field(self, reference: str | None, key: str) -> str | None:
        """The first token of a field of a specialised node such as `!DILocation(line: 3)`."""
        return self._node(reference).after(key, ahead=2)

    def has(self, reference: str | None, *words: str) -> bool:
        """Whether any of `words` is among a node's keys, tags and flags."""
        return not set(words).isdisjoint(self._node(reference).items)

    def items(self, reference: str | None) -> list[str]:
        """The references in a tuple such as `!{!1, !2}`."""
        return [item for item in self._node(reference).items if item in self._definitions]

    def name(self, reference: str | None) -> str:
        """The source name of a function or variable."""
        return name_of(self.field(reference, "name") or "")

    def locator(self, reference: str | None) -> Locator:
        return partial(self._locate, reference) if reference else nowhere

    def _find(self, reference: str) -> Location | None:
        """The innermost of the inlined calls that is in the user's own code."""
        outermost, link = None, reference
        while link:
            frame, link = self._frame(link)
            if frame.line and not any(folder in frame.file for folder in _LIBRARY_FOLDERS):
                return frame
            outermost = frame if frame.line else outermost
        return outermost or self._start_of_function(reference)

    def _start_of_function(self, reference: str) -> Location | None:
        """For code that the optimiser merged from several lines."""
        scope = self.field(reference, "scope")
        return self._locate(scope) if scope else None

    def _read_frame(self, reference: str) -> tuple[Location, str]:
        """A location, and the call that it is inlined into."""
        fields = self._place_fields(reference)
        file = fields.get("file") or self._place_fields(fields.get("scope", "")).get("file")
        line, column = int(fields.get("line", 0)), int(fields.get("column", 0))
        return Location(self._path(file), line, column), fields.get("inlinedAt", "")

    def _place_fields(self, reference: str) -> dict[str, str]:
        return dict(_PLACE_FIELD.findall(self._definitions.get(reference, "")))

    def _read_path(self, file: str | None) -> str:
        path = Path(name_of(self.field(file, "directory") or ""))
        path /= name_of(self.field(file, "filename") or "")
        if path.is_relative_to(Path.cwd()) and "/runtime/include/" not in str(path):
            path = path.relative_to(Path.cwd())
        return str(path)

    def forbids_unrolling(self, loop: str | None) -> bool:
        hints = (self._node(each).items for each in self._node(loop).items)
        return any('!"llvm.loop.unroll.disable"' in hint for hint in hints)
