"""The CUDA APIs on pyopencl. Importing this package loads no driver."""
