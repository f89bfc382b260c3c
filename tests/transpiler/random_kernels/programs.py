"""Puts random kernels into a self-checking CUDA program, with the results of the reference.

cd tests/transpiler && python -m random_kernels.programs FOLDER FIRST_SEED KERNELS
"""

import sys
from functools import partial
from math import prod
from pathlib import Path
from random import Random

from .expressions import COMMON_TYPES, U32, U64
from .machine import WARP, run_block
from .statements import CELL, FULL, Context, Statements, perform

BLOCKS = 2
KERNELS_PER_FILE = 25
SHAPES = [(32, 1, 1), (64, 1, 1), (96, 1, 1), (45, 1, 1), (8, 9, 1), (32, 2, 1), (4, 4, 5)]
SUPPORT = Path(__file__).with_name("support.h")


def program(seeds):
    kernels, checks = zip(*map(_kernel, seeds), strict=True)
    main = [
        "int main(int, char **argv) {",
        "int failures = 0;",
        *checks,
        "return failures != 0;",
        "}",
    ]
    return "\n".join([SUPPORT.read_text(), *kernels, *main]) + "\n"


def _kernel(seed):
    """A kernel, and the line that checks it."""
    random = Random(seed)
    types = {f"v{index}": random.choice(COMMON_TYPES) for index in range(4)}
    factors = {name: random.getrandbits(31) for name in types}
    body = Statements(random, types).block(Context(), length=6)
    shape, argument = random.choice(SHAPES), random.getrandbits(32)

    results, sums = [], []
    for block in range(BLOCKS):
        size = prod(shape)
        common = {"seed": argument, "block": block, "full": FULL, "sums": sums}
        common["board"], outputs = list(range(size)), [0] * size
        threads = []
        for rank in range(size):
            variables = common | {"rank": rank, "warp": rank // WARP, "cells": bytearray(3 * CELL)}
            for name, type in types.items():
                variables[name] = type.wrap((argument + rank + 100 * block) * factors[name] >> 3)
            variables["finish"] = partial(_finish, variables, types, outputs)
            threads.append(_thread(body, variables))
        run_block(threads)
        results += outputs

    start = "(u64(seed) + rank + 100 * block)"
    declarations = (f"{t.name} {n} = {start} * {factors[n]}u >> 3;" for n, t in types.items())
    text = [f"__global__ void kernel{seed}(PARAMETERS) {{", "START;", *declarations]
    text += [body.text, "FINISH;", "}"]
    expected = _digest([*results, U32.wrap(sum(sums))])
    launch = f"kernel{seed}, dim3{shape}, {argument}u"
    return "\n".join(text), f"failures += fails(argv + 1, {seed}, {launch}, {expected}ull);"


def _thread(body, variables):
    yield from perform(body, variables)
    variables["finish"]()


def _finish(variables, types, outputs):
    words = [part for name in types for part in (variables[name], variables[name] >> 64)]
    cells = variables["cells"]
    words += [int.from_bytes(cells[at : at + 8], "little") for at in range(0, len(cells), 8)]
    outputs[variables["rank"]] = _digest(words)


def _digest(words):
    digest = 1
    for word in words:
        digest = U64.wrap(digest * 1000003 + word)
    return digest


if __name__ == "__main__":
    folder, first, total = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + total, KERNELS_PER_FILE):
        seeds = range(seed, min(seed + KERNELS_PER_FILE, first + total))
        (folder / f"random{seed}.cu").write_text(program(seeds))
