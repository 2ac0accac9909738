PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# Scripts read VIDEO from the environment, so that no file name passes through a shell.
override VIDEO := $(value VIDEO)
export VIDEO

.PHONY: demo install test lint bench neo4j

demo: .venv/base.installed
	@$(BIN)/python -m scripts.demo

install: .venv/dev.installed

# On two cores, two processes of one thread each do the most.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks.speed $(if $(DATA),--data "$(DATA)")
	$(BIN)/python -m benchmarks.looking

neo4j:
	@$(PYTHON) scripts/neo4j_server.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
		{ echo "vqa needs Python 3.14. If it has another name here, give it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/base.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --compile-bytecode --python $(BIN)/python --editable .
	@touch $@

.venv/dev.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --compile-bytecode --python $(BIN)/python --editable '.[dev,dgl,ray]'
	$(BIN)/uv pip install --python $(BIN)/python --no-deps --python-version 3.11 dgl==1.1.3
	@touch $@ .venv/base.installed
