"""Small kernels that find out what a driver does, where OpenCL promises nothing."""

import mmap
from array import array

from cocl.runtime.builder import Builder
from cocl.runtime.capabilities import WARP_SIZE
from cocl.runtime.opencl import cl
from cocl.runtime.ranges import address_of

ADDRESS_SOURCE = """
kernel void address_of(global char *buffer, global ulong *address) { *address = (ulong)buffer; }

kernel void poke(global ulong *address) { ((global uint *)*address)[3] = 42; }
"""

SUBGROUP_SOURCE = """
__attribute__((intel_reqd_sub_group_size(32)))
kernel void exchange(global uint *out) {
  local uint shared[128];
  uint thread = get_local_id(0) + get_local_size(0) * get_local_id(1);
  shared[thread] = intel_sub_group_shuffle(thread, (thread * 7 + 3) % 32);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint value = shared[127 - thread];
  for (uint lanes = 1; lanes < out[128]; lanes *= 2)
    value += intel_sub_group_shuffle(value, (thread ^ lanes) % 32);
  out[thread] = value;
}
"""

_TAG_BITS = 3 << 62  # generated code marks the address space of a pointer here


class AddressReader:
    """Asks a kernel for the device addresses of buffers. For one thread at a time."""

    def __init__(self, queue: cl.CommandQueue, builder: Builder) -> None:
        self._queue = queue
        self._program = builder.build("the address probe", ADDRESS_SOURCE).program
        self._kernel = cl.Kernel(self._program, "address_of")
        self._result = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 8)

    def __call__(self, buffer: cl.Buffer) -> int:
        self._kernel.set_arg(0, buffer)
        self._kernel.set_arg(1, self._result)
        cl.enqueue_nd_range_kernel(self._queue, self._kernel, (1,), (1,))
        address = array("Q", [0])
        cl.enqueue_copy(self._queue, address, self._result)
        return address[0]

    def poke_last(self) -> None:
        """Write 42 to the fourth word of the last buffer, from a kernel that is not given it."""
        kernel = cl.Kernel(self._program, "poke")
        kernel.set_arg(0, self._result)
        cl.enqueue_nd_range_kernel(self._queue, kernel, (1,), (1,)).wait()


def works_in_place(queue: cl.CommandQueue, builder: Builder) -> bool:
    """Whether kernels see host memory at its host address."""
    pages = mmap.mmap(-1, mmap.PAGESIZE)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
    buffer = cl.Buffer(queue.context, flags, hostbuf=pages)
    reader = AddressReader(queue, builder)
    if reader(buffer) != address_of(pages):
        return False
    reader.poke_last()
    return memoryview(pages).cast("I")[3] == 42


def has_stable_addresses(queue: cl.CommandQueue, builder: Builder) -> bool:
    """Whether a buffer's address, taken by one kernel, works in another."""
    words = array("I", [0] * 1024)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4096) for _ in range(2)]
    reader = AddressReader(queue, builder)
    first, second = addresses = list(map(reader, buffers))
    plausible = first and second and abs(first - second) >= 4096
    if not plausible or (first | second) & _TAG_BITS or list(map(reader, buffers)) != addresses:
        return False
    cl.enqueue_copy(queue, buffers[-1], words)
    reader.poke_last()
    cl.enqueue_copy(queue, words, buffers[-1])
    return words[3] == 42


def subgroups_are_warps(queue: cl.CommandQueue, builder: Builder) -> bool:
    """Whether sub-groups are 32 consecutive threads that can shuffle, in a loop too."""
    kernel = cl.Kernel(builder.build("the sub-group test", SUBGROUP_SOURCE).program, "exchange")
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4 * 129)
    kernel.set_arg(0, buffer)
    shuffled = [thread - thread % WARP_SIZE + (thread * 7 + 3) % WARP_SIZE for thread in range(128)]
    expected = [sum(shuffled[127 - (thread ^ lane)] for lane in range(4)) for thread in range(128)]
    for block in ((128, 1), (64, 2), (32, 4)):
        words = array("I", [0] * 128 + [4])
        cl.enqueue_copy(queue, buffer, words)
        cl.enqueue_nd_range_kernel(queue, kernel, block, block)
        cl.enqueue_copy(queue, words, buffer)
        if list(words[:128]) != expected:
            return False
    return True
