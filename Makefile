PYTHON ?= python3
STUDY ?= quick
CORES ?= all
CONFIG = $(if $(filter quick,$(STUDY)),config.yaml,studies/$(STUDY).yaml)
RUN = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: study install dev test faults lint format bench

study: $(if $(filter quick,$(STUDY)),install,.venv/installed-all)
	$(RUN) snakemake --cores $(CORES) --configfile $(CONFIG)

install: .venv/installed-study

dev: .venv/installed-dev

# The stem is an extra of pyproject.toml.
.venv/installed-%: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "affectprep needs Python 3.11 to 3.13: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

test: lint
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
