"""Rewrites of a kernel, one a file. `pipeline` gives their order."""
