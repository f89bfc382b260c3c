"""Prints docs/support.md: `python -m cocl.cli.scan.page > docs/support.md`."""

import textwrap
from collections.abc import Iterable, Iterator

from cocl.cli.scan import features, inventory, packaged

_INTRODUCTION = """\
# What cocl supports

This page is generated from cocl's headers, by `python -m cocl.cli.scan.page > docs/support.md`.
A function is declared only if it does its job, so a missing one is a compile error. Where a device
cannot do that job, the call returns an error and says why. The math library is in
[math.md](math.md). Thrust and CUB are [the system's](cpp-libraries.md).

## Checking a project

```sh
cocl scan path/to/project          # each use of what is missing, then a table of features
cocl scan --json path/to/project   # every use: feature, name, supported, and places (file, line)
```

The exit status is 0 if nothing is missing, 1 if something is, and 2 if the scan could not run.
It needs clang, but no build, include paths or device. Both forms also give the limits of a feature
that works only in part.

The scan reads tokens. It counts all sides of an `#if`, and passes over a missing name that the tree
seems to declare itself. It does not see constructs that have no name, such as a variadic
function in device code; the compiler reports those."""


def _listing(names: Iterable[str]) -> str:
    text = " ".join(f"`{name}`" for name in sorted(names))
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def _paragraphs() -> Iterator[str]:
    ours = inventory.take()
    public = [name for name in ours.names if not name.endswith("_st")]
    groups = {
        feature: (
            [header for header in ours.headers if features.of_header(header) is feature],
            [name for name in public if features.of_name(name) is feature],
        )
        for feature in features.FEATURES
        if feature.title not in packaged.FEATURES
    }
    yield _INTRODUCTION
    yield "## Missing altogether"
    missing = (feature.title for feature, group in groups.items() if not any(group))
    yield textwrap.fill("; ".join(missing) + ".", 100)
    for feature, group in groups.items():
        if any(group):
            yield f"## {feature.title}"
            if feature.limits:
                yield textwrap.fill(feature.limits, 100)
            yield from map(_listing, filter(None, group))


def render() -> str:
    """The text of the page."""
    return "\n\n".join(_paragraphs()) + "\n"


if __name__ == "__main__":
    print(render(), end="")
