# Each target first installs what it needs into .venv. ARGS="..." passes flags on.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(SUPPORTED)' 2>/dev/null && echo $$python && break; done)
PY := .venv/bin/python
LOCK := requirements.lock
# The benchmark's peers live apart, since PyTorch would put its cuDNN and NCCL over TensorFlow's.
PEERS := .venv/peers
# Left to itself, xdist starts the files with the fewest tests last, and those are the slowest.
PYTEST := $(PY) -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile \
	--no-loadscope-reorder

# One empty file for each set of packages that is installed. A GPU's driver adds the CUDA extra.
INSTALLED := .venv/.installed
BASE := $(INSTALLED)-base $(shell nvidia-smi -L >/dev/null 2>&1 && echo $(INSTALLED)-cuda)

export QA_MODELS_DATA ?= $(CURDIR)/data

.PHONY: help install train-babi train-squad tensorboard serve test test-all lint bench
.PHONY: reproduce notebook lock
.NOTPARALLEL:
.SILENT:

help: ## List these targets
	awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile
	echo 'ARGS="..." passes flags on, as in: make train-babi ARGS="--task=2 --preset=memory"'

install: $(BASE) ## Only install, into .venv

train-babi: $(BASE) ## Train a bAbI model
	$(PY) -m qa_models train-babi $(ARGS)

# TensorFlow turns oneDNN on only for the newest processors, though it speeds up older ones too.
train-squad: export TF_ENABLE_ONEDNN_OPTS ?= 1
train-squad: $(BASE) ## Train a SQuAD reader
	$(PY) -m qa_models train-squad $(ARGS)

tensorboard: $(BASE) ## Show every run under runs/
	$(PY) -m tensorboard.main --logdir=runs $(ARGS)

serve: $(BASE) ## Serve a model and its page
	$(PY) -m qa_models serve $(ARGS)

test: $(BASE) $(INSTALLED)-dev ## Run the quick tests
	$(PYTEST) -m "not slow" $(ARGS)

test-all: $(BASE) $(INSTALLED)-dev ## Run every test, the slow ones too
	$(PYTEST) $(ARGS)

lint: $(BASE) $(INSTALLED)-dev ## Check style and types
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

bench: $(BASE) $(INSTALLED)-dev $(PEERS)/.installed ## Measure speed and memory, beside DistilBERT
	$(PY) -m experiments.bench --peers_python=$(PEERS)/bin/python $(ARGS)

reproduce: $(BASE) $(INSTALLED)-reproduce ## Rebuild both reports' tables and figures
	$(PY) -m experiments.reproduce $(ARGS)

notebook: $(BASE) $(INSTALLED)-notebook ## Open the tour of both models
	$(PY) -m notebook docs/tour.ipynb $(ARGS)

lock: | $(PY) ## Pin setup.py's ranges again; ARGS=--upgrade takes the newest versions
	$(PY) -m pip install --quiet uv
	$(PY) -m uv pip compile setup.py --quiet --all-extras --universal --python-version=3.11 \
		--no-annotate --custom-compile-command="make lock" --output-file=$(LOCK) $(ARGS)

$(PY):
	$(or $(PYTHON),$(error Python 3.11 to 3.13 is needed. Name yours with PYTHON=PATH)) -m venv .venv

# Installing writes to standard error, so that standard output holds a command's results alone.
$(INSTALLED)-%: setup.py $(wildcard requirements-*.txt) $(LOCK) | $(PY)
	echo "Installing the $* packages into .venv. The first time takes a few minutes." >&2
	$(PY) -m pip --version >/dev/null 2>&1 || $(PY) -m ensurepip >&2
	$(PY) -m pip install --quiet --disable-pip-version-check --constraint=$(LOCK) \
		--editable=".$(if $(filter base,$*),,[$*])" >&2
	touch $@

$(PEERS)/.installed: setup.py $(wildcard requirements-*.txt) $(LOCK) | $(PY)
	echo "Installing the benchmark's peers into $(PEERS). The first time takes a few minutes." >&2
	$(PY) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --constraint=$(LOCK) \
		--editable=".[bench]" >&2
	touch $@
