# The system that an agent works in. The worker's own code is not here: the runner mounts its own.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates chromium curl file fonts-noto-cjk fonts-noto-color-emoji git jq make \
        nodejs npm poppler-utils procps ripgrep sqlite3 unzip zip \
    && rm -rf /var/lib/apt/lists/* \
    # Chromium cannot make its own sandbox inside this one.
    && echo 'CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' > /etc/chromium.d/axit

ENV PATH=/opt/axit/agent/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY workers/toolbox/libraries.txt /opt/axit/
RUN python3 -m venv /opt/axit/agent \
    && /opt/axit/agent/bin/pip install --no-deps --requirement /opt/axit/libraries.txt \
    && ln -s /opt/axit/agent/lib/python3.*/site-packages /opt/axit/libraries

COPY constraints.txt /opt/axit/
RUN pip install --no-deps --constraint /opt/axit/constraints.txt --target /opt/axit/packages \
        claude-agent-sdk openai-codex-cli-bin websockets \
    && mkdir /opt/axit/packages/workers

# A team's own packages, from Debian and from PyPI.
ARG APT_PACKAGES
ARG PIP_PACKAGES
RUN if [ -n "$APT_PACKAGES" ]; then \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $APT_PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi \
    && if [ -n "$PIP_PACKAGES" ]; then pip install $PIP_PACKAGES; fi
