"""CUDA C++ to OpenCL C: see `pipeline` for the whole path."""
