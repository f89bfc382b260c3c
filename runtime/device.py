"""All that a program has on one device. Resetting the device replaces this object."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cocl.runtime import managed_variables
from cocl.runtime.abi import Dim3
from cocl.runtime.backend import Backend
from cocl.runtime.errors import CudaError, Status
from cocl.runtime.functions import Function, Services
from cocl.runtime.graph_memory import GraphMemory
from cocl.runtime.habits import Habits
from cocl.runtime.launch_queue import Identity, LaunchQueue
from cocl.runtime.memory import Allocation, Memory, Pool, Use
from cocl.runtime.module_format import Role
from cocl.runtime.modules import LoadedModule, Symbol, Variable, read_module
from cocl.runtime.opencl import cl
from cocl.runtime.parents import Parent
from cocl.runtime.plans import GridControl
from cocl.runtime.shortcuts.table import table
from cocl.runtime.streams import Scheduler, Stream
from cocl.runtime.tuning.background import Orders

SymbolFinder = Callable[[int], Symbol | None]


class Device:
    def __init__(self, backend: Backend, find_symbol: SymbolFinder, identity: Identity) -> None:
        self.backend = backend
        self.memory = Memory(backend)
        self.scheduler = Scheduler(backend, self.memory)
        self.graph_memory = GraphMemory(self.scheduler)
        self.cache_preference = "cudaFuncCachePreferNone"
        self.cache_limits = {
            "cudaLimitPersistingL2CacheSize": 0,
            "cudaLimitMaxL2FetchGranularity": 64,
        }
        self.enabled_peers: set[int] = set()
        self.preloaded: list[tuple[int, Dim3, int]] = []  # stub, block, dynamic shared memory
        self._find_symbol = find_symbol
        orders = Orders(backend, self.memory.source)
        self._services = Services(GridControl(self.scheduler), orders, Habits(backend))
        self._launch_queue = LaunchQueue(self.scheduler, identity)
        self._modules: dict[int, LoadedModule] = {}  # by the shim's handle
        self._functions: dict[int, Function] = {}  # by the address of the host stub
        self._kernels: dict[tuple[LoadedModule, str], Function] = {}
        self._thread_streams: dict[int, Stream] = {}
        self._loading = threading.Lock()
        self.memory.on_long_array = self._forget_plans

    def preload(self) -> None:
        """Load the kernels that the program is likely to launch. Any failure can wait for that."""
        for name, block, shared in self._services.habits.while_time_lasts():
            if table.find_stub and (stub := table.find_stub(name.encode())):
                with suppress(CudaError):
                    self.function(stub).preload(block, shared)
                    self.preloaded.append((stub, block, shared))

    def thread_stream(self) -> Stream:
        """The calling thread's default stream. A later thread may inherit it with the id."""
        thread = threading.get_ident()
        if thread not in self._thread_streams:
            self._thread_streams[thread] = Stream(self.scheduler, blocking=True)
        return self._thread_streams[thread]

    def allocate(self, size: int, use: Use, flags: int = 0, pool: Pool | None = None) -> int:
        """The address of new memory, or null for none."""
        if size == 0:
            return 0
        allocate = partial(self.memory.allocate, size, use, flags, pool, is_programs=True)
        try:
            return allocate().address
        except CudaError:
            self.scheduler.synchronize()  # for frees that are still queued
            self.memory.trim()
            return allocate().address

    def free(self, allocation: Allocation) -> None:
        """Any queued kernel may be using the memory, so this waits for all of them."""
        if self.scheduler.busy:
            self.scheduler.synchronize()
        self.memory.free(allocation)

    def function(self, stub: int) -> Function:
        if function := self._functions.get(stub):
            return function
        with self._loading:
            module, name = self._resolve(stub, Status.INVALID_DEVICE_FUNCTION)
        return self._functions.setdefault(stub, self._kernel(module, name))

    def set_limit(self, limit: str, value: int) -> None:
        """Resize one of the reserves."""
        with self._launch_queue.lock:
            self.scheduler.synchronize()
            self.scheduler.reserves.set_limit(limit, value)
            self._forget_plans()

    def _forget_plans(self) -> None:
        for function in list(self._kernels.values()):
            function.forget_plans()

    def stub(self, function: Function) -> int:
        """The address that stands for a kernel on the host, or null if none does."""
        return next((stub for stub, each in list(self._functions.items()) if each is function), 0)

    def variable(self, shadow: int) -> Variable:
        with self._loading:
            if found := self._managed_variable(shadow):
                return found
            module, name = self._resolve(shadow, Status.INVALID_SYMBOL)
        if name not in module.variables:
            raise CudaError(Status.INVALID_SYMBOL, f"there is no device variable {name}")
        return module.variables[name]

    def unload(self, handle: int) -> None:
        """Forget a module, whose addresses another shared library may soon have."""
        with self._loading:
            module = self._modules.pop(handle, None)
            self.scheduler.revision += 1
            self.preloaded.clear()
            self._functions = {
                stub: each for stub, each in self._functions.items() if each.module is not module
            }
            self._kernels = {
                key: each for key, each in self._kernels.items() if key[0] is not module
            }
        if module and module.allocation:
            # No wait: `dlclose` holds a lock that a driver may need in order to start a kernel.
            self.scheduler.defer(partial(self.memory.free, module.allocation))

    def close(self) -> None:
        with suppress(CudaError, cl.Error):
            self.scheduler.synchronize()
        self._functions.clear()
        self._kernels.clear()
        self._modules.clear()
        with suppress(cl.Error):  # the context is lost, and the memory with it
            self.memory.free_all()

    def _kernel(self, module: LoadedModule, name: str) -> Function:
        if name not in module.kernels:
            raise CudaError(Status.INVALID_DEVICE_FUNCTION, f"there is no kernel {name}")
        with self._loading:
            if (module, name) not in self._kernels:
                kernel = module.kernels[name]
                parts = kernel, module, self.scheduler, self._services
                self._kernels[module, name] = (
                    Parent(*parts, self._launch_queue, partial(self._kernel, module))
                    if any(each.role is Role.LAUNCHES for each in kernel.arguments)
                    else Function(*parts)
                )
            return self._kernels[module, name]

    def _managed_variable(self, address: int) -> Variable | None:
        """The host knows such a variable by its true address."""
        if (allocation := self.memory.find(address)) is None or allocation.use is not Use.MANAGED:
            return None
        variables = (
            each for module in self._modules.values() for each in module.variables.values()
        )
        return next((each for each in variables if each.address == address), None)

    def _resolve(self, address: int, status: Status) -> tuple[LoadedModule, str]:
        if (symbol := self._find_symbol(address)) is None:
            raise CudaError(status, f"no kernel or device variable is at {address:#x}")
        if symbol.module not in self._modules:
            self._modules[symbol.module] = managed_variables.load(
                symbol.module, read_module(symbol.image), self.backend, self.memory
            )
        return self._modules[symbol.module], symbol.name.decode()
