"""Adjusts the code with which a host object announces its kernels to the runtime.

clang generates that code in one fixed shape, and has no options for what we need of it. The rest of
the host's IR is left alone.
"""

import hashlib
import re
from collections.abc import Mapping

from cocl.transpiler.reader.tokens import name_of

MODULE_SECTION = ".cocl.module"
RELOCATABLE_SECTION = ".cocl.relocatable"
FAST_RELOCATABLE_SECTION = ".cocl.relocatable.fast"  # compiled with --use_fast_math

# NVIDIA's runtime has all the functions that clang calls, and crashes on our modules.
END_OF_REGISTRATION = "link_with_libcocl_instead_of_libcudart"

_REGISTER_KERNEL = re.compile(
    r"call i32 @__cudaRegisterFunction\(ptr %\w+, .*?, ptr (@\w+), ptr \1"
)
_STRING = re.compile(r'^(@\d+) = private unnamed_addr constant \[\d+ x i8\] c"(.*)\\00"', re.M)
_CONTAINER = re.compile(r', section "(?:\.nv_fatbin|__nv_relfatbin)", align 8')
_PLACEHOLDER = re.compile(r'\[8 x i8\] zeroinitializer(?=, section "\.cocl\.)')
_LINKED_BINARY = re.compile(r"@__cudaRegisterLinkedBinary__nv_\w+")
_WRAPPER_ALIAS = re.compile(r"^@__fatbinwrap__nv_\w+ = alias .*\n", re.M)
_CONSTRUCTOR = "{{ i32 {priority}, ptr @__cuda_module_ctor,"


def linked_binary_symbol(bitcode: bytes) -> str:
    """The function that a relocatable object calls at start-up, and the device link defines.

    clang names it after the source's path, which two objects of one program may share.
    """
    return f"__cudaRegisterLinkedBinary_cocl_{hashlib.sha256(bitcode).hexdigest()[:16]}"


class Registration:
    """The host pass's IR, seen as a list of kernels and a place for device code."""

    def __init__(self, ir: str) -> None:
        self.ir = ir
        self.has_container = _CONTAINER.search(ir) is not None

    def kernels(self) -> list[str]:
        """The names under which the host will ask the runtime for its kernels."""
        strings = dict(_STRING.findall(self.ir))
        return [name_of(f'"{strings[label]}"') for label in _REGISTER_KERNEL.findall(self.ir)]

    def rename_kernels(self, names: Mapping[str, str]) -> None:
        """Ask for each kernel under the name that `names` gives it."""
        labels = set(_REGISTER_KERNEL.findall(self.ir))

        def rename(string: re.Match[str]) -> str:
            if string[1] not in labels:
                return string[0]
            name = names[name_of(f'"{string[2]}"')].encode() + b"\0"
            text = "".join(f"\\{byte:02X}" for byte in name)
            return f'{string[1]} = private unnamed_addr constant [{len(name)} x i8] c"{text}"'

        self.ir = _STRING.sub(rename, self.ir)

    def run_first(self) -> None:
        """Register before any static constructor runs, as one of those may launch a kernel."""
        last, first = (_CONSTRUCTOR.format(priority=priority) for priority in (65535, 100))
        self.ir = self.ir.replace(last, first)

    def require_libcocl(self) -> None:
        """Make a link with NVIDIA's runtime fail."""
        self.ir = self.ir.replace("@__cudaRegisterFatBinaryEnd(", f"@{END_OF_REGISTRATION}(")

    def place_container(self, section: str) -> None:
        """Give the device code a section of its own, whose bytes can be replaced in the object."""
        self.ir = _CONTAINER.sub(f', section "{section}", no_sanitize_address, align 8', self.ir)

    def empty_container(self) -> None:
        """Make room for the device code to be appended to its section."""
        self.ir = _PLACEHOLDER.sub("[0 x i8] zeroinitializer", self.ir)

    def await_device_link(self, bitcode: bytes) -> None:
        """Register through the device link that takes in `bitcode`."""
        self.ir = _WRAPPER_ALIAS.sub("", self.ir)
        self.ir = _LINKED_BINARY.sub(f"@{linked_binary_symbol(bitcode)}", self.ir)
