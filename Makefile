PYTHON ?= python3
FILE ?= examples/lighthouse.md

.PHONY: demo test fix snapshots

demo: .venv-demo/ready
	@.venv-demo/bin/bertchunker split "$(FILE)"

test: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports --no-cache
	.venv/bin/mypy
	OMP_NUM_THREADS=1 .venv/bin/pytest -q --numprocesses 2 --dist loadfile

fix: .venv/ready
	.venv/bin/ruff check --fix .
	.venv/bin/ruff format .

snapshots: .venv/ready
	RENEW_SNAPSHOTS=1 .venv/bin/pytest -q tests/test_snapshots.py

.venv-demo/ready: pyproject.toml
	@$(PYTHON) -m venv .venv-demo
	@.venv-demo/bin/pip install --quiet --editable ".[files]" >&2
	@touch $@

# Every dependency is pinned in the file. Resolving would fail on teanga's old cap on regex.
.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --no-deps --requirement requirements-dev.txt
	.venv/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
