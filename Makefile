PYTHON ?= python3
BIN := .venv/bin
NATIVE := $(wildcard keyfst/native/*.h keyfst/native/*/*.* examples/*.cc)
SETUP := pyproject.toml setup.py CMakeLists.txt $(NATIVE)

.PHONY: demo test lint format sanitize

demo: .venv/base
	$(BIN)/keyfst eval data/samples/de-swipe.jsonl --model de --show

test: .venv/test
	$(BIN)/pytest -q

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/lint
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE)

sanitize: .venv/test
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/sanitize.sh

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: $(SETUP) | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/test .venv/lint: $(SETUP) | $(BIN)/pip
	$(BIN)/pip install -q -e '.[test,lint]'
	touch .venv/base .venv/test .venv/lint
