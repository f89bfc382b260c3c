"""The parts of `cocl-compile`: its options, its steps, and its likeness to a CUDA toolkit."""
