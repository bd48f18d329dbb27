PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
SERVE := --port $(PORT) $(if $(filter 1,$(LAN)),--host 0.0.0.0)
# Like pip, uv is to trust what the system does, such as a company's proxy.
export UV_TLS_CA_STORE ?= system
INSTALL := $(BIN)/python -m uv pip install --quiet --python $(BIN)/python
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile --ignore tests/faults --ignore tests/compose

.PHONY: run demo install test test-postgresql test-compose faults faults-short lint bench messages lock worker-image

# Only Linux has bubblewrap.
ifeq ($(shell uname -s),Linux)
run: install
	$(BIN)/axit serve $(SERVE)
else
run: team-server
endif

COMPOSE := $(if $(filter 8000,$(PORT)),,AXIT_PORT=$(PORT) )docker compose
.PHONY: team-server
team-server:
	$(COMPOSE) up --detach
	@$(COMPOSE) run --rm --no-deps migrate

demo: install
	$(BIN)/axit demo $(SERVE) $(ARGS)

install: .venv/installed .venv/installed-libraries

AXIT_WORKER_IMAGE ?= axit-worker
.PHONY: worker-image
worker-image:
	docker build --file deploy/worker.Dockerfile --tag $(AXIT_WORKER_IMAGE) \
		$(if $(BASE),--build-arg BASE=$(BASE)) \
		--build-arg APT_PACKAGES="$(AXIT_APT_PACKAGES)" --build-arg PIP_PACKAGES="$(AXIT_PIP_PACKAGES)" .

test: .venv/installed-dev .venv/installed-libraries
	$(PYTEST) $(ARGS)

# Apart from the rest: Chromium drops its requests whenever Docker makes a network.
test-compose: .venv/installed-dev
	$(BIN)/pytest tests/compose $(ARGS)

# Again on throw-away PostgreSQL and Redis: all that queries, and the main job on a real server.
ON_POSTGRESQL ?= tests/access tests/axit tests/channels_app tests/stored tests/tickets \
	tests/product/test_main_job.py tests/product/test_recovery.py
test-postgresql: .venv/installed-dev .venv/installed-libraries
	$(BIN)/python -m tests.services $(PYTEST) $(ON_POSTGRESQL) $(ARGS)

faults-short: .venv/installed-dev .venv/installed-libraries
	$(BIN)/pytest tests/faults $(ARGS)

faults: .venv/installed-dev .venv/installed-libraries
	FAULTS_LONG=1 $(BIN)/pytest tests/faults/test_promises.py --capture=no $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	AXIT_DATA_DIR=.venv/lint-data $(BIN)/mypy

bench: .venv/installed-dev .venv/installed-libraries
	$(BIN)/python -m benchmarks $(ARGS)

# Gathers new strings into the Korean catalogues, and compiles them. Needs GNU gettext.
messages: install
	$(BIN)/python manage.py makemessages $(ARGS)
	$(BIN)/python manage.py compilemessages --ignore .venv --ignore data --verbosity 0

lock: .venv/bin/uv
	$(BIN)/uv pip compile --quiet --universal --no-header --python-version 3.11 \
		--extra dev pyproject.toml --output-file constraints.txt
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		workers/toolbox/libraries.in --output-file workers/toolbox/libraries.txt

.venv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "AXIT needs Python 3.11 or later.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

.venv/installed: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch .venv/installed $@

.venv/installed-libraries: workers/toolbox/libraries.txt | .venv/installed
	$(BIN)/axit install-libraries
	@touch $@
