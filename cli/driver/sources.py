"""Takes one source as far as the goal asks, or to an object."""

from collections.abc import Sequence
from pathlib import Path

from cocl.cli.driver import host
from cocl.cli.driver.messages import blaming, relay, warn
from cocl.cli.driver.options import DEVICE_GOALS, TEXT_GOALS, Goal, Language, Options
from cocl.runtime import module_format
from cocl.transpiler.frontend import TranslationUnit, dependencies, isolation
from cocl.transpiler.frontend.tools import Command, Runner


def compile_source(options: Options, source: Path, language: Language, result: Path) -> list[Path]:
    """Write `result`, whose folder is empty. Returns the headers that were read."""
    with blaming(source):
        if language is Language.CUDA:
            return _compile_cuda(options, source, result)
        return _compile_host(options, source, language, result)


def _compile_host(options: Options, source: Path, language: Language, result: Path) -> list[Path]:
    only_text = options.goal in TEXT_GOALS
    rule = result.with_name("host.d")
    command = host.compile_command(options, language)
    listing: Command = ["-MD", "-MT", "unit", "-MF", rule]
    relay(options, [*command, *listing, "-E" if only_text else "-c", source, "-o", result])
    headers = dependencies.read(rule)
    isolation.check(source, headers)
    return headers


def _compile_cuda(options: Options, source: Path, result: Path) -> list[Path]:
    goal = options.goal
    fast_math = all(options.approximations())
    flags = options.frontend_flags(host.added_folders(options))
    unit = TranslationUnit(source, flags, result.parent, Runner(options.verbose))
    try:
        if goal in DEVICE_GOALS:
            result.write_bytes(_device_output(unit.device_bitcode(), options))
        elif goal is Goal.PREPROCESSED:
            result.write_bytes(unit.preprocess(device=True))
        elif goal is Goal.DEPENDENCIES:
            unit.preprocess(device=True)
            unit.preprocess(device=False)
        elif goal is Goal.HOST_SOURCE:
            result.write_bytes(unit.host_source(lambda code: translate([code], fast_math)))
        else:
            unit.compile(result, lambda code: translate([code], fast_math))
    finally:
        warn(options, "".join(unit.warnings))
    return sorted(unit.headers)


def translate(units: Sequence[bytes], fast_math: bool) -> bytes:
    """The container of the module for the bitcode `units`."""
    from cocl.transpiler import pipeline  # loads llvmlite, which a plain link does not need

    return module_format.encode(pipeline.translate(units, fast_math=fast_math))


def _device_output(bitcode: bytes, options: Options) -> bytes:
    from cocl.transpiler import images, optimizer, pipeline

    fast_math = all(options.approximations())
    if options.goal is Goal.OPENCL:
        return pipeline.opencl_listing([bitcode], fast_math=fast_math).encode()
    if options.goal is Goal.LLVM:
        return optimizer.optimize([bitcode]).encode()
    return images.make_image(bitcode, fast_math=fast_math, relocatable=options.relocatable)
