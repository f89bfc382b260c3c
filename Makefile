# Each target installs what it needs into .venv. It takes Python 3.11+, make and g++, and no root.

PYTHON ?= python3
PYTEST_FLAGS ?=
VENV := .venv
BIN := $(VENV)/bin
PACKAGES := cli python runtime transpiler

# Python sources are used in place, but libcocl is built when the package is installed.
LIBRARY_SOURCES := pyproject.toml CMakeLists.txt cli/devices/runtime_probe.c \
	$(wildcard runtime/shim/* runtime/shim/shortcuts/* runtime/include/*.h runtime/include/cocl/*.h)

# pyvkfft would also build itself for CUDA, wherever it finds an nvcc.
export VKFFT_BACKEND := opencl

.PHONY: help demo test lint benchmarks clean

help:
	@echo "make demo        path-trace a picture, build/demo.png, on an OpenCL device"
	@echo "make test        run the tests on each CPU device (PYTEST_FLAGS='-n 4' for parallel)"
	@echo "make lint        run ruff and mypy"
	@echo "make benchmarks  compare kernel times with nvcc's; needs nvcc and an NVIDIA GPU"
	@echo "make clean       remove $(VENV) and build"

demo: $(VENV)/with-standalone
	@mkdir -p build
	$(BIN)/cocl-compile -O2 examples/path_tracer.cu -o build/path_tracer
	build/path_tracer build/demo.png

test: $(VENV)/with-standalone $(VENV)/with-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m pytest $(PYTEST_FLAGS)

# The source folders are installed under the name cocl, so mypy sees them through links.
lint: $(VENV)/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p $(VENV)/typed/cocl && ln -sf $(PACKAGES:%=../../../%) $(VENV)/typed/cocl
	cd $(VENV)/typed && MYPYPATH=.:../../benchmarks ../bin/mypy --config-file ../../pyproject.toml \
		--explicit-package-bases $(PACKAGES:%=cocl/%) ../../benchmarks/*.py

benchmarks: $(VENV)/with-standalone
	$(BIN)/python benchmarks/run.py

clean:
	rm -rf $(VENV) build

$(VENV)/with-%: $(LIBRARY_SOURCES) | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

# Debian's Python may have pip but no ensurepip, which only root could add.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"cocl needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv --without-pip $(VENV)
	$(BIN)/python -m ensurepip --default-pip >/dev/null || \
		$(PYTHON) -m pip --python $(BIN)/python install --quiet pip
