# The team server. Nothing here needs editing: settings go in .env (see docs/team-server.md).
name: axit

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-health: &health
  interval: 3s
  timeout: 10s
  retries: 10
  start_period: 2m

x-axit: &axit
  <<: *service
  image: ${AXIT_IMAGE:-axit}
  pull_policy: never # `secrets` builds it
  env_file:
    - { path: .env, required: false }
  environment: &environment
    AXIT_PUBLIC_URL:
    AXIT_PROXIES: ${AXIT_PROXIES:-1}
    AXIT_DATA_DIR: /data
    DATABASE_URL: postgres://axit@postgres/axit
    AXIT_DATABASE_PASSWORD_FILE: /run/database/password
    REDIS_URL: redis://redis
    AXIT_LAUNCHER: docker
    AXIT_WORKER_IMAGE: ${AXIT_WORKER_IMAGE:-axit-worker}
    AXIT_RUNNER_NAME: ${AXIT_RUNNER_NAME:-main} # a container's host name does not last
    AXIT_INSIDE_ADDRESS: web:8001
    AXIT_MAX_RUNS:
    AXIT_LEASE_SECONDS:
    AXIT_SILENCE_SECONDS:
  volumes:
    - &data data:/data
    - &password database-password:/run/database:ro
  networks: [default, storage]
  security_opt: ["no-new-privileges:true"]
  depends_on: &ready
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  caddy:
    <<: *service
    image: ${AXIT_CADDY_IMAGE:-caddy:2}
    command: sh /etc/axit/start.sh
    environment:
      AXIT_PUBLIC_URL:
    ports:
      - ${AXIT_BIND:-127.0.0.1}:${AXIT_PORT:-8000}:8000
      # With no public address nothing listens behind these two, and 80 and 443 are left free.
      - "${AXIT_HTTP_PORT:-${AXIT_PUBLIC_URL:+80}}:80"
      - "${AXIT_HTTPS_PORT:-${AXIT_PUBLIC_URL:+443}}:443"
    volumes:
      - ./deploy/caddy:/etc/axit:ro
      - certificates:/data
    healthcheck:
      <<: *health
      test: wget --quiet --output-document /dev/null http://127.0.0.1:8000/healthz
    depends_on:
      web: { condition: service_healthy }

  web:
    <<: *axit
    command: axit web --host 0.0.0.0 --port 8000 --inside-host 0.0.0.0 --inside-port 8001
    scale: ${AXIT_WEB_SERVERS:-2}
    healthcheck:
      <<: *health
      test: curl --fail --silent --show-error http://127.0.0.1:8000/healthz

  jobs:
    <<: *axit
    command: axit jobs
    stop_grace_period: 30s
    healthcheck: &sweeping
      <<: *health
      # A finished sweep shows that beat, Redis and a job worker all do their part.
      test: find /data/locks/swept -mmin -1 | grep -q .

  beat:
    <<: *axit
    command: axit beat
    healthcheck: *sweeping

  runner:
    <<: *axit
    command: axit runner
    user: root # deploy/axit.sh gives that up at once
    healthcheck:
      <<: *health
      test: find /data/runners -maxdepth 2 -name lock -mmin -1 | grep -q .
    volumes:
      - *data
      - *password
      - ${AXIT_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    depends_on:
      <<: *ready
      worker-image: { condition: service_completed_successfully }

  postgres:
    <<: *service
    image: ${AXIT_POSTGRES_IMAGE:-postgres:17}
    command: postgres -c max_connections=300
    shm_size: 256m
    environment:
      POSTGRES_USER: axit
      POSTGRES_PASSWORD_FILE: /run/database/password
    volumes:
      - database:/var/lib/postgresql/data
      - *password
    networks: [storage]
    healthcheck:
      <<: *health
      # By TCP, since a first start answers on the unix socket before it is ready.
      test: pg_isready --host 127.0.0.1 --username axit
    depends_on:
      secrets: { condition: service_completed_successfully }

  redis:
    <<: *service
    image: ${AXIT_REDIS_IMAGE:-redis:8}
    # It carries only hints, so it saves nothing.
    command: redis-server --save "" --protected-mode no
    networks: [storage]
    healthcheck:
      <<: *health
      test: redis-cli ping

  # The rest run once at every start, and end.

  migrate:
    <<: *axit
    command: axit migrate
    restart: "no"
    environment:
      <<: *environment
      # For the set-up link.
      AXIT_PUBLIC_URL: ${AXIT_PUBLIC_URL:-http://localhost:${AXIT_PORT:-8000}}
    depends_on:
      postgres: { condition: service_healthy }

  secrets:
    image: ${AXIT_IMAGE:-axit}
    pull_policy: ${AXIT_PULL_POLICY:-build}
    build:
      context: .
      args:
        BASE: ${AXIT_BASE_IMAGE:-python:3.11-slim-bookworm}
    command: sh -c 'test -s password || { head -c 36 /dev/urandom | base64 > password && sync password; }'
    working_dir: /run/database
    volumes:
      - database-password:/run/database
    network_mode: none

  worker-image:
    image: ${AXIT_WORKER_IMAGE:-axit-worker}
    pull_policy: ${AXIT_PULL_POLICY:-build}
    build:
      context: .
      dockerfile: deploy/worker.Dockerfile
      args:
        BASE: ${AXIT_WORKER_BASE_IMAGE:-${AXIT_BASE_IMAGE:-python:3.11-slim-bookworm}}
        APT_PACKAGES: ${AXIT_APT_PACKAGES:-}
        PIP_PACKAGES: ${AXIT_PIP_PACKAGES:-}
    command: "true"
    network_mode: none

networks:
  default:
  storage:
    internal: true

volumes:
  certificates:
  data:
  database:
  database-password:
