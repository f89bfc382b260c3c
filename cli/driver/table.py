"""nvcc's options, one to a row."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from cocl.cli.driver import words
from cocl.cli.driver.options import Goal, Options
from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend.tools import as_word

Action = Callable[[Options, str], None]
_GENERAL = (Goal.PROGRAM, Goal.OBJECT)


@dataclass(frozen=True)
class Option:
    """One option, with what it does to `Options`."""

    names: str  # its spellings, separated by spaces
    value: str  # how --help shows its value; empty if it takes none
    action: Action
    help: str = ""
    pattern: str = ".+"  # the values that it accepts


def _set(**fields: object) -> Action:
    return lambda options, _: vars(options).update(fields)


def _store(field: str) -> Action:
    return lambda options, value: setattr(options, field, value)


def _add(field: str, template: str) -> Action:
    """Append `template` to a list, once for each item of a comma-separated value."""
    return lambda options, value: getattr(options, field).extend(
        map(template.format, words.items(value) or [""])
    )


def _search(option: str) -> Action:
    return lambda options, value: options.preprocessor.extend(
        word for path in words.items(value) for word in (option, as_word(path))
    )


def _forward(field: str, *before: str) -> Action:
    """Pass words on to another tool. nvcc does so through a shell, which splits them at spaces."""
    return lambda options, value: getattr(options, field).extend(
        each
        for item in words.items(value)
        for word in words.split(item)
        for each in (*before, word)
    )


def _switch(names: str, field: str, help: str) -> Option:
    def action(options: Options, value: str) -> None:
        setattr(options, field, value == "true")

    return Option(names, "true|false", action, help, "true|false")


def _choice(names: str, values: str, action: Action, help: str = "") -> Option:
    return Option(names, values, action, help, values.replace("+", r"\+"))


def _goal(names: str, goal: Goal, suffix: str, help: str, **fields: object) -> Option:
    def action(options: Options, _: str) -> None:
        # A more particular goal outranks `-c`, which CMake gives beside `-dlink` and `-ptx`.
        if options.goal is Goal.PROGRAM or (options.goal is Goal.OBJECT and goal not in _GENERAL):
            options.goal, options.suffix = goal, suffix
        elif goal is not options.goal and goal not in _GENERAL:
            raise CompileError(f"'{names.split()[0]}' conflicts with an earlier option")
        vars(options).update(fields)

    return Option(names, "", action, help)


def _define(options: Options, value: str) -> None:
    # `-DA=1,B=2` defines two macros, but the commas of `-DF(a,b)=...` or `-DL={1,2}` split nothing.
    items = words.items(value)
    if not all(re.match(r"[A-Za-z_]\w*(=[^({<]*)?$", item) for item in items):
        items = [",".join(items)]
    options.preprocessor += [f"-D{item}" for item in items]


def _assembler_options(options: Options, value: str) -> None:
    if found := re.search(r"-fmad[= ,](true|false)", value):
        options.contract = found[1] == "true"


_IGNORE = _set()
_ARCHITECTURE = r"(sm|compute|lto)_\d+[af]?|native|all|all-major"
_WARNING_KINDS = r"(all-warnings|reorder|(cross|default|deprecated|ext|missing)-)[a-z,-]*"
OPTIONS_FILE = Option("-optf --options-file", "FILE", _IGNORE, "read options from a file")

# fmt: off
OPTIONS = [
    _goal("-c --compile", Goal.OBJECT, ".o", "compile each source to an object"),
    _goal("-dc --device-c", Goal.OBJECT, ".o", "the same as -c -rdc=true", relocatable=True),
    _goal("-dw --device-w", Goal.OBJECT, ".o", "the same as -c -rdc=false", relocatable=False),
    _goal("-dlink --device-link", Goal.DEVICE_LINK, "", "link relocatable device code"),
    _goal("-lib --lib", Goal.ARCHIVE, "", "build a static library"),
    _goal("-link --link", Goal.PROGRAM, "", "build a program (the default)"),
    _goal("-run --run", Goal.PROGRAM, "", "build a program and run it", run=True),
    _goal("-E --preprocess", Goal.PREPROCESSED, "", "preprocess, as for the device"),
    _goal("-cuda --cuda", Goal.HOST_SOURCE, ".cu.cpp.ii", "write C++ for the host's compiler"),
    _goal("-ptx --ptx", Goal.MODULE, ".ptx", "write the device code as a cocl module"),
    _goal("-cubin --cubin", Goal.MODULE, ".cubin", "the same"),
    _goal("-fatbin --fatbin", Goal.MODULE, ".fatbin", "the same"),
    _goal("--emit-opencl", Goal.OPENCL, ".cl", "write the device code as OpenCL C"),
    _goal("--emit-llvm", Goal.LLVM, ".ll", "write the device code as optimised LLVM IR"),
    Option("-o --output-file", "FILE", _store("output"), "name the output"),
    Option("-odir --output-directory", "DIR", _store("output_directory"), "place the output"),
    _choice("-x --x", "c|c++|cu", _store("language"), "the language of all sources"),
    Option("-run-args --run-args", "ARGS", _forward("run_arguments"), "arguments for -run"),

    Option("-I --include-path", "DIR", _search("-I"), "search for headers"),
    Option("-isystem --system-include", "DIR", _search("-isystem"), "search for system headers"),
    Option("-include --pre-include", "FILE", _search("-include"), "include a header first"),
    Option("-D --define-macro", "NAME[=VALUE]", _define, "define a macro"),
    Option("-U --undefine-macro", "NAME", _add("preprocessor", "-U{}"), "undefine a macro"),
    Option("-std --std", "c++NN", _store("standard"), "the C++ standard (default 17)",
           r"(c|gnu)\+\+(03|11|14|17|20|23)"),

    _goal("-M --generate-dependencies", Goal.DEPENDENCIES, "", "write only a rule for make"),
    _goal("-MM --generate-nonsystem-dependencies", Goal.DEPENDENCIES, "",
          "the same, without system headers", system_dependencies=False),
    Option("-MD --generate-dependencies-with-compile", "", _set(write_dependencies=True),
           "compile, and write a rule for make"),
    Option("-MMD --generate-nonsystem-dependencies-with-compile", "",
           _set(write_dependencies=True, system_dependencies=False),
           "the same, without system headers"),
    Option("-MF --dependency-output", "FILE", _store("dependency_file"), "the rule's file"),
    Option("-MT --dependency-target-name", "NAME", _store("dependency_target"), "its target"),
    Option("-MP --generate-dependency-targets", "", _set(phony_dependencies=True),
           "add an empty rule for each header"),

    Option("-use_fast_math --use_fast_math -use-fast-math --use-fast-math", "",
           _set(fast_math=True), "trade accuracy for speed in device code"),
    _switch("-fmad --fmad", "contract", "fuse multiplications and additions (default true)"),
    _switch("-ftz --ftz", "flush_denormals", "flush denormal floats to zero"),
    _switch("-prec-div --prec-div", "precise_division", "round division correctly"),
    _switch("-prec-sqrt --prec-sqrt", "precise_square_root", "round square roots correctly"),
    _switch("-rdc --relocatable-device-code", "relocatable", "let device code span sources"),
    _choice("-default-stream --default-stream", "legacy|null|per-thread",
            _store("default_stream"), "what stream 0 means"),
    Option("-G --device-debug", "", _set(device_debug=True), "keep device variables' names"),

    Option("-O --optimize", "LEVEL", _add("host", "-O{}"), "optimise host code", r"\d+|s|g|fast"),
    Option("-g --debug", "", _add("host", "-g"), "generate debug information"),
    Option("-pg --profile", "", _add("host", "-pg"), "instrument host code for gprof"),
    Option("-w --disable-warnings", "", _add("host", "-w"), "show no warnings"),
    Option("-ftemplate-depth --ftemplate-depth", "N", _add("host", "-ftemplate-depth={}"),
           "limit the nesting of templates", r"\d+"),
    Option("-noeh --no-exceptions", "", _add("host", "-fno-exceptions"), "disable exceptions"),
    Option("-ccbin --compiler-bindir", "PATH", _store("host_compiler"),
           "the compiler for C, C++ and linking (default g++)"),
    Option("-Xcompiler --compiler-options", "OPTIONS", _forward("host"),
           "options for host code", ".*"),
    Option("-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
           "-forward-unknown-opts --forward-unknown-opts", "", _set(forward_unknown=True),
           "treat unknown options so too"),

    Option("-L --library-path", "DIR", _add("library_paths", "{}"), "search for libraries"),
    Option("-l --library", "NAME", _add("libraries", "{}"), "link a library"),
    Option("-shared --shared", "", _add("linker", "-shared"), "build a shared library"),
    Option("-r --relocatable-link", "", _add("linker", "-r"), "link into one object"),
    Option("-Xlinker --linker-options", "OPTIONS", _forward("linker", "-Xlinker"),
           "options for the linker", ".*"),
    _choice("-cudart --cudart", "none|shared|static", _store("runtime"),
            "link libcocl, which is always shared, or not"),
    Option("-nodlink --no-device-link", "", _set(device_link=False), "skip the device link"),
    Option("-arbin --archiver-binary", "PATH", _store("archiver"), "the archiver for -lib"),

    OPTIONS_FILE,
    Option("-v --verbose", "", _set(verbose=True), "show the commands that run"),
    Option("-dryrun --dryrun", "", _set(dry_run=True), "show the settings, and build nothing"),
    Option("-V --version", "", _set(query="version"), "show the version"),
    Option("-h --help", "", _set(query="help"), "show this text"),
    Option("-arch-ls --list-gpu-arch", "", _set(query="compute"), "list the architecture"),
    Option("-code-ls --list-gpu-code", "", _set(query="sm"), "the same, as sm_NN"),

    # The rest have no effect on what a program computes. One module serves every device.
    Option("-arch --gpu-architecture", "ARCH", _IGNORE, pattern=_ARCHITECTURE),
    Option("-code --gpu-code", "CODE", _IGNORE),
    Option("-gencode --generate-code", "SPEC", _IGNORE, pattern=".*arch=.*"),
    _choice("-m --machine", "64", _IGNORE),
    Option("-Xptxas --ptxas-options", "OPTIONS", _assembler_options),
    Option("-Werror --Werror", "KINDS", _IGNORE, pattern=_WARNING_KINDS),
    *(Option(names, "OPTIONS", _IGNORE) for names in (
        "-Xnvlink --nvlink-options", "-Xfatbin --fatbin-options", "-Xcudafe --cudafe-options",
        "-Xarchive --archive-options",
    )),
    *(Option(names, "VALUE", _IGNORE, pattern="[^-].*") for names in (
        "-maxrregcount --maxrregcount", "-t --threads",
        "-split-compile --split-compile", "-dopt --dopt", "-Ofc --Ofast-compile",
        "-diag-suppress --diag-suppress", "-diag-warn --diag-warn",
        "-diag-error --diag-error", "-keep-dir --keep-dir", "-cudadevrt --cudadevrt",
        "-compress-mode --compress-mode", "-opt-info --optimization-info",
        "-ftemplate-backtrace-limit --ftemplate-backtrace-limit", "-frandom-seed --frandom-seed",
        "-static-global-template-stub --static-global-template-stub",
        "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility",
    )),
    *(Option(names, "", _IGNORE) for names in (
        "-lineinfo --generate-line-info", "-extended-lambda --extended-lambda",
        "-expt-extended-lambda --expt-extended-lambda",
        "-expt-relaxed-constexpr --expt-relaxed-constexpr", "-m64 --m64", "-dlto --dlink-time-opt",
        "-restrict --restrict", "-keep --keep", "-save-temps --save-temps",
        "-res-usage --resource-usage", "-src-in-ptx --source-in-ptx",
        "-extra-device-vectorization --extra-device-vectorization", "-no-compress --no-compress",
        "-ewp --extensible-whole-program", "-objtemp --objdir-as-tempdir",
        "-allow-unsupported-compiler --allow-unsupported-compiler",
        "-forward-unknown-to-host-linker --forward-unknown-to-host-linker",
        "-err-no --display-error-number", "-no-err-no --no-display-error-number",
        "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets", "-Wreorder --Wreorder",
        "-Wno-deprecated-declarations --Wno-deprecated-declarations",
        "-Wdefault-stream-launch --Wdefault-stream-launch",
        "-Wmissing-launch-bounds --Wmissing-launch-bounds",
        "-Wext-lambda-captures-this --Wext-lambda-captures-this",
    )),
]
# fmt: on


def usage() -> str:
    """The text of --help."""
    lines = ["usage: cocl-compile [options] files...", ""]
    for option in OPTIONS:
        if option.help:
            spelling = f"{', '.join(option.names.split()[:2])} {option.value}"
            gap = " " * (44 - len(spelling)) if len(spelling) < 44 else "\n" + " " * 46
            lines.append(f"  {spelling}{gap}{option.help}")
    inert = " ".join(option.names.split()[0] for option in OPTIONS if not option.help)
    wrapped = (f"  {line}" for line in re.findall(r"(\S.{,94})(?: |$)", inert))
    return "\n".join([*lines, "", "Accepted, with no effect:", *wrapped])
