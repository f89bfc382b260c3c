"""Specialising kernels for their launches."""
