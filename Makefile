# Each target sets up what it needs in a local virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: build demo test lint bench accuracy clean

$(VENV)/ready: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group build
	touch $@

$(VENV)/ready-%: $(VENV)/ready
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

build: $(VENV)/ready
	@echo "Building; the first time takes a few minutes."
	$(BIN)/python setup.py --quiet build_ext --inplace
	@echo $(CURDIR) > "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/engine.pth"

demo: build
	$(BIN)/python -m engine bench

test: build $(VENV)/ready-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: build $(VENV)/ready-test $(VENV)/ready-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $$(find engine -name _generated -prune -o \( -name '*.pyx' -o -name '*.pxd' \) -print)
	$(BIN)/mypy

bench: build $(VENV)/ready-bench
	cd asv_bench && $(BIN)/asv machine --yes && $(BIN)/asv run --python=same $(ASV)

accuracy: build $(VENV)/ready-test
	$(BIN)/python -m tools.accuracy --write

clean:
	rm -rf build dist engine/_generated engine/*.so
