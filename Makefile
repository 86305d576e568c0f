# Each target sets up what it needs in a local virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: build demo test lint bench figures accuracy ecosystem embedding sanitize sanitize-quick sanitized clean

$(VENV)/ready: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group build
	touch $@

$(VENV)/ready-%: $(VENV)/ready
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

define BUILD
@echo "Building; the first time takes a few minutes."
$(BIN)/python setup.py --quiet build_ext --inplace
@echo $(CURDIR) > "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/engine.pth"
endef

build: $(VENV)/ready
	$(BUILD)

# Only for the instruction set of this CPU. A later `make build` adds the others.
demo: export ENGINE_TARGETS ?= native
demo: $(VENV)/ready
	$(BUILD)
	$(BIN)/python -m tools.demo

test: build $(VENV)/ready-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: build $(VENV)/ready-test $(VENV)/ready-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $$(find engine examples tests asv_bench/benchmarks -name _generated -prune -o \( -name '*.pyx' -o -name '*.pxd' \) -print)
	$(BIN)/mypy

bench: build $(VENV)/ready-bench
	cd asv_bench && $(BIN)/asv machine --yes && $(BIN)/asv run --python=same $(ASV)

# Measures, and writes docs/reference/performance.md, its chart and the README's figures.
figures: build $(VENV)/ready-bench $(VENV)/ready-peers $(VENV)/ready-test
	$(BIN)/python -m tools.figures $(FIGURES)

ecosystem: build $(VENV)/ready-test
	$(BIN)/python -m tools.numpy_tests
	$(BIN)/python -m tools.numpy_names

# The example package, built and tested outside the checkout against a wheel, with build isolation. Then the example of
# version 0.1, which only builds without.
embedding: build
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	$(BIN)/python -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir $$work . && \
	cp -r examples/embedding $$work && tar -xf tests/library/released_example.tar.gz -C $$work && \
	cd $$work && $(BIN)/python -m venv venv && \
	ENGINE_URL=file://$$(echo $$work/*.whl) venv/bin/python -m pip install --quiet ./embedding pytest "dask[array]" && \
	venv/bin/pytest -q embedding/tests && \
	venv/bin/python -m pip install --quiet Cython "setuptools>=77" && \
	venv/bin/python -m pip install --quiet --no-build-isolation --no-deps --force-reinstall ./released_example && \
	venv/bin/pytest -q released_example/tests

accuracy: build $(VENV)/ready-test
	$(BIN)/python -m tools.accuracy --write

# The sanitized engine is built in a copy of the tree, for one instruction set. ASan cannot run under a memory
# cap, so it refuses large blocks instead. The fuzz runs without the output cache, which would hide errors.
SANITIZE_TARGET ?= $(shell grep -qsw avx2 /proc/cpuinfo && echo avx2 || echo baseline)
SOURCES := Makefile LICENSE README.md ops.yaml pyproject.toml setup.py codegen docs engine examples tests tools
SANITIZED := cd build/sanitize && PYTHONPATH=$$PWD ENGINE_SANITIZE=1 \
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=512:malloc_context_size=2 \
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:suppressions=$$PWD/tests/fuzz/ubsan.supp

sanitized: $(VENV)/ready-test
	mkdir -p build/sanitize
	find build/sanitize -mindepth 1 \( -name build -o -name _generated \) -prune -o -type f ! -name '*.so' -exec rm {} +
	tar -c --exclude _generated --exclude __pycache__ --exclude '*.so' --exclude build $(SOURCES) | tar -xC build/sanitize
	cd build/sanitize && ENGINE_SANITIZE=1 ENGINE_TARGETS=$(SANITIZE_TARGET) $(BIN)/python setup.py -q build_ext --inplace

sanitize: sanitized
	$(SANITIZED) $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal --capture sys -m "not large"
	$(SANITIZED) ENGINE_CACHE_BYTES=0 $(BIN)/python -m tests.fuzz --turns 40 $(FUZZ)

sanitize-quick: sanitized
	$(SANITIZED) ENGINE_CACHE_BYTES=0 $(BIN)/python -m tests.fuzz --turns 4 $(FUZZ)

clean:
	rm -rf build dist engine/_generated
	find engine -name "*.so" -delete
