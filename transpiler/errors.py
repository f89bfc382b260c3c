"""What the compiler tells a user when it cannot translate their program."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    """A place in the user's source."""

    file: str
    line: int
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")


class CompileError(Exception):
    """A fault in the input, or a construct that cocl does not support. Printed as clang would."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location or 'cocl'}: error: {self.message}"
