"""Holds what a tree uses against what cocl has."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cocl.cli.scan import inventory, packaged, sources
from cocl.cli.scan.features import FEATURES


@dataclass(frozen=True)
class Entry:
    """One of CUDA's names or headers, and where the tree uses it."""

    feature: str
    name: str
    supported: bool
    places: list[tuple[Path, int]]


def entries(files: Sequence[Path]) -> list[Entry]:
    """In the order of the features. What we lack and the tree supplies is not CUDA's."""
    ours, findings = inventory.take(), sources.scan(files)
    own_headers = {
        "/".join(file.parts[-n:]) for file in files for n in range(1, len(file.parts) + 1)
    }
    places = defaultdict(list)
    for use in findings.uses:
        known = packaged.take() if use.feature.title in packaged.FEATURES else ours
        if use.is_header:
            supported, is_own = use.name in known.headers, use.name in own_headers
        else:
            supported = known.has(use.name)
            is_own = use.name.partition("::")[0] in findings.own_names
        if supported or not is_own:
            places[FEATURES.index(use.feature), use.name, supported].append((use.file, use.line))
    return [
        Entry(FEATURES[feature].title, name, supported, list(dict.fromkeys(found)))
        for (feature, name, supported), found in sorted(places.items())
    ]


def _limits(found: Sequence[Entry]) -> dict[str, str]:
    used = {entry.feature for entry in found}
    return {each.title: each.limits for each in FEATURES if each.limits and each.title in used}


def as_json(files: Sequence[Path], found: Sequence[Entry]) -> str:
    uses = [
        {
            "feature": entry.feature,
            "name": entry.name,
            "supported": entry.supported,
            "places": [{"file": str(file), "line": line} for file, line in entry.places],
        }
        for entry in found
    ]
    return json.dumps({"files": len(files), "uses": uses, "limits": _limits(found)}, indent=1)


def as_text(files: Sequence[Path], found: Sequence[Entry]) -> str:
    return "\n".join(_lines(files, found))


def _lines(files: Sequence[Path], found: Sequence[Entry]) -> Iterator[str]:
    missing = [entry for entry in found if not entry.supported]
    complaints = sorted((*place, e.name, e.feature) for e in missing for place in e.places)
    for file, line, name, feature in complaints:
        yield f"{file}:{line}: cocl lacks {name} ({feature})"
    if complaints:
        yield ""
    yield f"{'Feature':36}{'Names':>6}{'Missing':>9}  First use"
    for feature in dict.fromkeys(entry.feature for entry in found):
        group = [entry for entry in found if entry.feature == feature]
        file, line = min(entry.places[0] for entry in group)
        lacking = sum(not entry.supported for entry in group)
        yield f"{feature:36}{len(group):6}{lacking:9}  {file}:{line}"
    for feature, limits in _limits(found).items():
        yield f"\n{feature}: {limits}"
    yield f"\nFiles: {len(files)}. CUDA names and headers: {len(found)}. Missing: {len(missing)}."
