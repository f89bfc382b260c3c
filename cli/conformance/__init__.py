"""`cocl conformance`: build and run the self-checking programs of tests/kernels."""
