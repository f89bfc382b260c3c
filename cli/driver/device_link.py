"""Links relocatable device code: gathers the objects' bitcode, and registers the one module."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from cocl.cli.driver import binaries
from cocl.runtime import module_format
from cocl.runtime.module_format import Content
from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend import embedding, registration

_LINKED_SECTION = ".cocl.linked"  # of a device link's object: the symbols that it defines

# Each object calls its own function here before any static constructor runs.
_STUB = Template("""\
void **__cudaRegisterFatBinary(void *);
void $end(void **);
void __cudaUnregisterFatBinary(void **);
int atexit(void (*)(void));

static const char module[] __attribute__((section("$module_section"), aligned(8))) = $module;
static const char linked[] __attribute__((section("$linked_section"), used)) = "$symbols";
static struct {
    int magic, version;
    const void *module, *unused;
} wrapper = {0x466243b1, 1, module, 0};
static void **handle;

static void unregister(void) { __cudaUnregisterFatBinary(handle); }

static void join(void (*register_globals)(void **)) {
    if (!handle) {
        handle = __cudaRegisterFatBinary(&wrapper);
        atexit(unregister);
    }
    register_globals(handle);
    $end(handle);
}
""")
_ENTRY = Template("""
__attribute__((visibility("hidden"), weak))
void $symbol(void (*register_globals)(void **), void *own, void *name, void *callback) {
    join(register_globals);
}
""")


@dataclass
class RelocatableCode:
    """The bitcode that no earlier device link has taken in, by the symbol that awaits it."""

    units: dict[str, bytes] = field(default_factory=dict)
    fast_math: bool = True  # true only if it is of every unit

    def stub(self, module: bytes) -> str:
        """C source that holds `module`, the translation of the units, and registers it."""
        head = _STUB.substitute(
            end=registration.END_OF_REGISTRATION,
            module_section=registration.MODULE_SECTION,
            module=embedding.quoted(module),
            linked_section=_LINKED_SECTION,
            symbols=" ".join(self.units),
        )
        return head + "".join(_ENTRY.substitute(symbol=symbol) for symbol in self.units)


def gather(files: Iterable[Path]) -> RelocatableCode:
    """The relocatable code in the objects and static libraries `files`.

    Their modules are checked too, so that no program is built that could not load them.
    """
    found: dict[str, tuple[bytes, str]] = {}
    linked: set[str] = set()
    for file in files:
        for section, content in binaries.sections(file, ".cocl."):
            if section == _LINKED_SECTION:
                linked.update(content.replace(b"\0", b" ").decode("latin-1").split())
            else:
                for bitcode in _bitcode_in(file, content):
                    found[registration.linked_binary_symbol(bitcode)] = bitcode, section
    code = RelocatableCode()
    for symbol, (bitcode, section) in found.items():
        if symbol not in linked:
            code.units[symbol] = bitcode
            code.fast_math &= section == registration.FAST_RELOCATABLE_SECTION
    return code


def static_libraries(names: Sequence[str], folders: Sequence[str]) -> Iterator[Path]:
    """The archives that the linker will take for `-l` options, from the folders of `-L` options."""
    for name in names:
        files = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"]
        candidates = (Path(folder, file) for folder in folders for file in files)
        chosen = next(filter(Path.is_file, candidates), None)
        if chosen and chosen.suffix == ".a":
            yield chosen


def _bitcode_in(file: Path, content: bytes) -> Iterator[bytes]:
    """`ld -r` leaves several containers in one section, with padding between them."""
    try:
        while content := content.lstrip(b"\0"):
            container = module_format.first_container(content)
            if module_format.content_of(container) is Content.RELOCATABLE:
                yield module_format.unpack(container, Content.RELOCATABLE)
            content = content[len(container) :]
    except module_format.FormatError as error:
        raise CompileError(f"{file}: {error}") from error
