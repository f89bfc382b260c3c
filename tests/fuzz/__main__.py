"""Fuzz one parser, guided by coverage. It needs `pip install atheris`.

cd tests && python -m fuzz ir -max_total_time=120
"""

import os
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cocl"]):
    from fuzz.targets import TARGETS, mutated


def mutate(data, most_bytes, seed):
    if seed % 4:
        return mutated(data, target, random.Random(seed))[:most_bytes]
    return atheris.Mutate(data, most_bytes)


if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"usage: python -m fuzz {'|'.join(TARGETS)} [libFuzzer's options]")
target = TARGETS[sys.argv[1]]
os.chdir(tempfile.mkdtemp(prefix="cocl-fuzz-"))
print(f"Inputs that fail are saved in {Path.cwd()}")
Path("corpus").mkdir()
for index, seed in enumerate(target.seeds):
    Path("corpus", str(index)).write_bytes(seed)
atheris.Setup(["fuzz", "corpus", "-timeout=30", *sys.argv[2:]], target.run, custom_mutator=mutate)
atheris.Fuzz()
