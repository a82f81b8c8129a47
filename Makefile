BIN := .venv/bin
ARGS ?=

.PHONY: smoke test bench lint toolchains

smoke: toolchains
	$(BIN)/pytest -m smoke -q $(ARGS)

test: toolchains
	$(BIN)/pytest $(ARGS)

bench: toolchains
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks $(ARGS)

lint: toolchains
	scripts/lint

toolchains: .venv/installed
	@scripts/setup toolchains

.venv/installed: pyproject.toml
	scripts/setup python
	touch $@
