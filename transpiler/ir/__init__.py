"""The typed IR: a small subset of LLVM's, under LLVM's names, with a kernel as its unit."""
