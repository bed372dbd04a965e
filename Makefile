PYTHON ?= python3
BIN := .venv/bin
# pip would take a CUDA build of several gigabytes for a newer torch. The tests need no GPU.
TORCH ?= torch==2.13.0

.PHONY: demo test lint

demo: .venv/local
	$(BIN)/elgate ask "Who runs the Harbor Line?" --evidence examples/corpus
	$(BIN)/elgate ask "A bakery packs 6 rolls in a bag. It fills 14 bags and has 5 rolls left over. How many rolls did it bake?"

test: .venv/dev
	$(BIN)/pytest -q

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/local: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q "$(TORCH)" -e ".[agents,local]"
	touch $@

.venv/dev: .venv/local
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
