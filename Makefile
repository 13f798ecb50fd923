VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
STUDY ?= quick
CORES ?= all
CONFIG = $(if $(filter quick,$(STUDY)),config.yaml,studies/$(STUDY).yaml)
RUN = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: study install dev gensim test pytest faults lint format bench

study: $(if $(filter quick,$(STUDY)),install,.venv/installed-all gensim)
	$(RUN) snakemake --cores $(CORES) --configfile $(CONFIG)

install: .venv/installed-study

dev: .venv/installed-dev gensim

gensim: .venv/built-gensim

# The stem is an extra of pyproject.toml.
.venv/installed-%: pyproject.toml constraints.txt | .venv/made
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

.venv/built-gensim: envs/build-gensim.sh | .venv/made
	bash envs/build-gensim.sh .venv/bin/python
	touch $@

# Only an environment of another Python is emptied. One that was made by hand keeps its packages.
.venv/made: .python-version
	@command -v $(PYTHON) >/dev/null || { echo "affectprep needs $(PYTHON). Install it, or say where it is: make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv $(if $(wildcard .venv/lib/python$(VERSION)),,--clear) .venv
	touch $@

test: dev
	$(MAKE) --jobs 2 lint pytest

pytest: dev
	$(RUN) pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

faults: dev
	$(RUN) pytest -m faults

lint: dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports --no-cache
	$(RUN) snakefmt --check Snakefile workflow
	$(RUN) snakemake --lint

format: dev
	$(RUN) ruff format .
	$(RUN) snakefmt Snakefile workflow

bench: dev
	$(RUN) python -m benchmarks $(ONLY)
