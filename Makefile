PYTHON ?= python3
STUDY ?= quick
CORES ?= all
CONFIG = $(if $(filter quick,$(STUDY)),config.yaml,studies/$(STUDY).yaml)
RUN = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: study install test faults lint format bench

study: install
	$(RUN) snakemake --cores $(CORES) --quiet rules --configfile $(CONFIG)

install: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "affectprep needs Python 3.11 to 3.13: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable '.[dev]'
	touch $@

test: lint
	$(RUN) pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

faults: install
	$(RUN) pytest -m faults

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) snakefmt --check Snakefile workflow
	$(RUN) snakemake --lint

format: install
	$(RUN) ruff format .
	$(RUN) snakefmt Snakefile workflow

bench: install
	$(RUN) python -m benchmarks $(ONLY)
