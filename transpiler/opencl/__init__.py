"""Prints a lowered kernel as OpenCL C 1.2."""
