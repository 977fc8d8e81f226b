# Needs Python 3.11 or later, git and make. uv is installed into .uv, and the rest into .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test test-slow lint benchmark install

run: install .git
	@$(BIN)/bakeoff run movies
	@echo "To put those commands on your PATH:"
	@echo "  source $(BIN)/activate"

test: install
	$(BIN)/pytest -m "not slow" -n 2 --dist loadfile

test-slow: install
	PATH="$(CURDIR)/.uv/bin:$$PATH" $(BIN)/pytest -m slow -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.uv/bin:$(PATH)
benchmark: install
	python benchmarks/peers.py
	python benchmarks/scale.py
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
		python benchmarks/interfaces.py "$$scratch/examples" && \
		python benchmarks/serving.py "$$scratch/examples"

install: $(INSTALLED)

$(INSTALLED): pyproject.toml uv.lock | .uv/bin/uv
	.uv/bin/uv sync --locked --all-extras --compile-bytecode --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
	@touch $@

# pip alone, because Debian's Python comes without venv; venv where there is no pip.
.uv/bin/uv:
	$(PYTHON) -m pip install --quiet --target .uv uv || \
		{ $(PYTHON) -m venv .uv && .uv/bin/pip install --quiet uv; }

# DVC needs a repository, and a source archive has none.
.git:
	git init --quiet
