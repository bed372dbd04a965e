PYTHON ?= python3
OLDEST ?= python3.10
BIN := .venv/bin
# pip would take a CUDA build of several gigabytes for a newer torch. The tests need no GPU.
TORCH ?= torch==2.13.0
# pip spends minutes looking for an OpenTelemetry release that suits the tracers and LangGraph's server.
UV := $(BIN)/uv pip install -q
# A file's tests share a worker, since they may share a server or a database. Each worker loads its own local models, hence the cap.
PYTEST := pytest -q -n auto --maxprocesses 4 --dist loadfile
# To keep CI short, the oldest Python runs a part of the tests: each way in, and what leans on the standard library.
ON_OLDEST := core language solver verifier agents cli/test_logs_inputs.py cli/test_logs_providers.py test_docs.py \
	$(patsubst %,langgraph/test_%.py,graph middleware chat_model released unstable every_stream)
# Without cached bytecode, each process that a test starts spends seconds compiling its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check test test-oldest lint

# The audit needs no model, so it comes before the large downloads.
demo: .venv/base
	$(BIN)/elgate audit examples/conversations.jsonl -o report.html
	@echo "Open report.html to see each turn. Next, the gate guards a live agent; its first run downloads 1.4 GB of models."
	@$(MAKE) --no-print-directory .venv/local
	$(BIN)/python examples/demo.py

check: lint
	$(BIN)/$(PYTEST) -m "not slow"

test: .venv/dev .venv/local
	$(BIN)/$(PYTEST)

test-oldest: .venv-oldest/test
	.venv-oldest/bin/$(PYTEST) -m "not slow" $(addprefix tests/,$(ON_OLDEST))

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/local: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q "$(TORCH)" -e ".[agents,local]"
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q uv
	$(UV) --python $(BIN)/python -e ".[dev]"
	touch $@

.venv-oldest/test: pyproject.toml | .venv/dev
	test -x .venv-oldest/bin/python || "$(OLDEST)" -m venv --without-pip .venv-oldest
	$(UV) --python .venv-oldest/bin/python -e ".[test]"
	touch $@
