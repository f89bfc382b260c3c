"""`cocl conformance` itself, on small suites whose cases pass, fail, crash and hang."""

import shutil
from xml.etree import ElementTree

import pytest

from cocl.cli.main import main

SUITE = {
    "good/passes.cu": "// flags: -DSTATUS=0\nint main() { return STATUS; }",
    "good/prints.cu": 'int main() { __builtin_puts("right"); }',
    "good/prints.out": "right\n",
    "bad/prints.cu": 'int main() { __builtin_puts("wrong"); }',
    "bad/prints.out": "right\n",
    "bad/exits.cu": 'int main() { __builtin_puts("\\1<why>"); return 3; }',
    "bad/crashes.cu": "int main() { __builtin_abort(); }",
    "bad/hangs.cu": "#include <unistd.h>\nint main() { fork(); pause(); }",
    "bad/does_not_build.cu": "int main() { return undeclared; }",
}


@pytest.fixture
def conformance(tmp_path, capsys):
    """Run the command on SUITE. Its cases have no device code, so g++ can build them."""
    for name, text in SUITE.items():
        (tmp_path / "suite" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "suite" / name).write_text(text)
    compiler = tmp_path / "compiler"
    compiler.write_text('#!/bin/sh\nshift 2\nexec g++ -x c++ "$@"\n')
    compiler.chmod(0o755)

    def conformance(*arguments):
        options = ["--suite", tmp_path / "suite", "--compiler", compiler, *arguments]
        status = main(["conformance", *map(str, options)])
        return status, "".join(capsys.readouterr())

    return conformance


def table_rows(output):
    return [line.split() for line in output.splitlines()]


def test_each_fault_fails_one_case(conformance, tmp_path):
    status, output = conformance("--jobs", 2, "--timeout", 3, "--junit", tmp_path / "new/junit.xml")
    assert status == 1
    for row in ("bad 0 5", "good 2 0", "total 2 5"):
        assert row.split() in table_rows(output)

    failures = {
        case.get("name"): failure
        for case in ElementTree.parse(tmp_path / "new/junit.xml").iter("testcase")
        for failure in case.iter("failure")
    }
    assert {name: failure.get("message") for name, failure in failures.items()} == {
        "crashes": "killed by signal 6 (Aborted)",
        "does_not_build": "build: exit status 1",
        "exits": "exit status 3",
        "hangs": "timed out after 3 s",
        "prints": "wrong output in line 1",
    }
    assert "<why>" in failures["exits"].text


def test_built_cases_run_elsewhere_without_sources_or_compiler(conformance, tmp_path):
    status, _ = conformance("--build", tmp_path / "built", "-k", "good/", "-k", "not_build")
    assert status == 1
    shutil.rmtree(tmp_path / "suite")
    (tmp_path / "compiler").unlink()
    moved = (tmp_path / "built").rename(tmp_path / "moved")

    assert conformance("--run", moved, "-k", "good/")[0] == 0
    status, output = conformance("--run", moved)
    assert status == 1
    assert ["total", "2", "1"] in table_rows(output)
    assert "FAIL bad/does_not_build: not built" in output


def test_list(conformance):
    assert conformance("--list", "-k", "prints") == (0, "bad/prints\ngood/prints\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", "good", "-k", "nonesuch"], "no case has 'nonesuch'"),
        (["--compiler", "nonesuch"], "cannot find the compiler 'nonesuch'"),
        (["--run", "/nonexistent"], "was not made by"),
        (["--suite", "/nonexistent"], "has no cases"),
        (["--junit", "/"], "Is a directory"),
    ],
)
def test_mistakes_are_named_before_any_case_runs(conformance, arguments, message):
    status, output = conformance(*arguments)
    assert status == 2
    assert message in output
    assert output.count("\n") == 1
