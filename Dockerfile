# The server, in each of its roles. The agent's own image is deploy/worker.Dockerfile.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates curl git media-types \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --create-home axit \
    && install -d -o axit -g axit -m 700 /data \
    && install -d -o axit -g axit /run/database

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1 AXIT_DATA_DIR=/data

# The dependencies come first, so that a change to the code rebuilds in seconds.
COPY pyproject.toml constraints.txt /src/
RUN python3 -m venv /opt/axit \
    && python3 -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
        < /src/pyproject.toml > /src/requirements.txt \
    && /opt/axit/bin/pip install --constraint /src/constraints.txt --requirement /src/requirements.txt \
    # The engines run only in the worker image.
    && cd /opt/axit/lib/python3.*/site-packages \
    && rm -r claude_agent_sdk/_bundled codex_cli_bin/bin

COPY . /src
RUN /opt/axit/bin/pip install --no-deps /src && install /src/deploy/axit.sh /usr/local/bin/axit

USER axit
CMD ["axit", "--help"]
