"""Write the prelude's math_special_f32.cl from math_special_f64.cl.

OpenCL C has no templates, and the two precisions differ only in their tables.
"""

import re
from pathlib import Path

PRELUDE = Path(__file__).parent.parent / "transpiler" / "opencl" / "prelude"

REWRITES = {
    r"double": "float",
    r"(_[fF])64\b": r"\g<1>32",
    r"\bM_\w+": r"\g<0>_F",
    r"\b(\d+\.\d+|0x1p\d+)\b": r"\g<0>f",
}


def main() -> None:
    _, text = (PRELUDE / "math_special_f64.cl").read_text().split("\n\n", 1)
    text = re.sub(r"(?m)^//.*\n| +//.*", "", text)
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text)
    origin = "// Written by tools/derive_math_f32.py from math_special_f64.cl, which explains it."
    (PRELUDE / "math_special_f32.cl").write_text(f"{origin}\n\n{text}")


if __name__ == "__main__":
    main()
