"""Shows results: a line for each case as it ends, a table by feature, and JUnit XML."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from cocl.cli.conformance.cases import Case

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Result:
    """How a case ended."""

    case: Case
    seconds: float
    failure: str
    """Empty if it passed. Otherwise a line that says how it failed, and then what it printed."""


def progress(result: Result, done: int, total: int) -> str:
    """Describe a case that has just ended."""
    verdict = "FAIL" if result.failure else "ok"
    count = f"[{done:{len(str(total))}}/{total}]"
    line = f"{count} {verdict:4} {result.case.name} ({result.seconds:.1f} s)"
    return f"{line}\n{textwrap.indent(result.failure, '    ')}".rstrip()


def table(results: Sequence[Result], success: str) -> str:
    """Count the results by feature, and name the failures. `success` heads the first count."""
    failures = [result for result in results if result.failure]
    cases = Counter(result.case.feature for result in results)
    failed = Counter(result.case.feature for result in failures)
    rows: list[tuple[str, object, object]] = [("feature", success, "failed")]
    rows += [(name, cases[name] - failed[name], failed[name]) for name in sorted(cases)]
    rows.append(("total", len(results) - len(failures), len(failures)))
    width = max(len(name) for name, _, _ in rows)
    lines = [f"{name:{width}}  {good:>6}  {bad:>6}" for name, good, bad in rows]
    lines += [f"FAIL {result.case.name}: {result.failure.splitlines()[0]}" for result in failures]
    return "\n".join(lines)


def write_junit(results: Sequence[Result], path: Path) -> None:
    """Write the results in the format that CI servers read."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="cocl conformance",
        tests=str(len(results)),
        failures=str(sum(bool(result.failure) for result in results)),
        time=f"{sum(result.seconds for result in results):.3f}",
    )
    for result in results:
        feature, _, name = result.case.name.partition("/")
        element = ElementTree.SubElement(
            suite, "testcase", classname=feature, name=name, time=f"{result.seconds:.3f}"
        )
        if result.failure:
            text = NOT_XML.sub("?", result.failure)
            ElementTree.SubElement(element, "failure", message=text.splitlines()[0]).text = text
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
