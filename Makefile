PYTHON ?= python3
FILE ?= examples/lighthouse.md
POSTGRES_ENV ?= .venv-postgres
POSTGRES_BIN ?= $(POSTGRES_ENV)/bin

# The quick tests of the core, which need no torch.
CORE = chunking text reading test_snapshots.py tagging/test_vocabulary.py

.PHONY: demo test types unit test-stores test-lowest fix snapshots

demo: .venv-demo/ready
	@.venv-demo/bin/bertchunker split "$(FILE)"

# The types are checked beside the tests, since that takes minutes on a first run.
test: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports --no-cache
	$(MAKE) --jobs 2 types unit

types: .venv/ready
	.venv/bin/mypy

# Milvus brings in gRPC, which would log each fork.
unit: .venv/ready
	GRPC_VERBOSITY=ERROR OMP_NUM_THREADS=1 .venv/bin/pytest -q --numprocesses 2 --dist loadfile

# The contract on all stores, with a PostgreSQL of its own. For one that has pgvector already, pass
# the folder of its programs as POSTGRES_BIN.
test-stores: .venv/ready $(POSTGRES_BIN)/pg_ctl
	POSTGRES_BIN="$(POSTGRES_BIN)" OMP_NUM_THREADS=1 .venv/bin/pytest -q --numprocesses 2 tests/stores $(STORES)

# tiktoken's vocabulary comes from the main environment, where llama-index-core bundles it.
# Old releases of tokenizers print a notice in a forked process, unless their threads are off.
test-lowest: .venv-lowest/ready .venv/ready
	TIKTOKEN_CACHE_DIR="$$(echo $$PWD/.venv/lib/*/site-packages/llama_index/core/_static/tiktoken_cache)" \
	    TOKENIZERS_PARALLELISM=false .venv-lowest/bin/pytest -q --numprocesses 2 \
	    -k "not ten_megabytes and not extreme_settings" $(CORE:%=tests/%)

fix: .venv/ready
	.venv/bin/ruff format .
	.venv/bin/ruff check --fix .

snapshots: .venv/ready
	RENEW_SNAPSHOTS=1 .venv/bin/pytest -q tests/test_snapshots.py

$(POSTGRES_ENV)/bin/pg_ctl:
	micromamba create --yes --quiet --prefix "$(abspath $(POSTGRES_ENV))" --channel conda-forge postgresql pgvector

.venv-demo/ready: pyproject.toml
	@$(PYTHON) -m venv .venv-demo
	@.venv-demo/bin/pip install --quiet --editable ".[files]" >&2
	@touch $@

# The tests count with transformers' tokenizers too; 4.47 is the release that fits these bounds.
.venv-lowest/ready: pyproject.toml .ci/lowest_bounds.py
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) .ci/lowest_bounds.py > .venv-lowest/bounds.txt
	.venv-lowest/bin/pip install --quiet --no-compile --requirement .venv-lowest/bounds.txt \
	    --editable . hypothesis markdown-it-py pypdf pytest pytest-xdist transformers==4.47.1
	touch $@

# Every dependency is pinned in the file. Resolving would fail on the caps that two test
# dependencies put on others: teanga on regex, and llama-index-readers-file on pandas and pypdf.
.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --no-deps --requirement requirements-dev.txt
	.venv/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
