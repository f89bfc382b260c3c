"""Reads the text of an optimised LLVM module into the typed IR."""
