# docker compose up --scale worker=4
name: mifs

x-mifs: &mifs
  build: .
  init: true
  environment: &environment
    MIFS_DATABASE_URL: postgresql://mifs@postgres:5432/mifs
    MIFS_DATABASE_PASSWORD_FILE: /var/lib/mifs/secrets/database-password
    MIFS_BROKER_URL: redis://redis:6379/0
  # Any other setting goes in this file, which need not exist.
  env_file: [{ path: .env, required: false }]
  volumes:
    - secrets:/var/lib/mifs/secrets:ro
    - kernels:/var/cache/mifs

x-after-migration: &after-migration
  migrate: { condition: service_completed_successfully }
  redis: { condition: service_healthy }

services:
  # Makes the database's password on the first start.
  password:
    build: .
    command:
      - sh
      - -c
      - >-
        umask 077; file=/var/lib/mifs/secrets/database-password;
        test -s "$$file" || python -c "import secrets; print(secrets.token_hex(32))" > "$$file"
    volumes:
      - secrets:/var/lib/mifs/secrets
    restart: "no"

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: mifs
      POSTGRES_PASSWORD_FILE: /var/lib/mifs/secrets/database-password
    volumes:
      - secrets:/var/lib/mifs/secrets:ro
      - database:/var/lib/postgresql/data
    depends_on:
      password: { condition: service_completed_successfully }
    healthcheck:
      # Over TCP: while it initialises, PostgreSQL already answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=mifs]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:8
    command: [redis-server, --port, "6379", --appendonly, "yes"]
    volumes:
      - queue:/data
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

  migrate:
    <<: *mifs
    command: [mifs, migrate]
    depends_on:
      postgres: { condition: service_healthy }
    restart: "no"

  # Makes and shows an API key on the first start.
  key:
    <<: *mifs
    command: [mifs, keys, create, --if-first]
    depends_on: *after-migration
    restart: "no"

  api:
    <<: *mifs
    command: [mifs, api, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${MIFS_PORT:-8000}:8000
    depends_on:
      key: { condition: service_completed_successfully }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")
      interval: 10s
      start_period: 30s
    restart: unless-stopped

  worker:
    <<: *mifs
    command: [mifs, worker]
    environment:
      <<: *environment
      # One job at a time in each copy, so that copies on one host do not fight over its cores.
      MIFS_WORKER_JOBS: "1"
      MIFS_WORKER_CORES: ${MIFS_WORKER_CORES:-1}
    depends_on: *after-migration
    healthcheck:
      test:
        - CMD-SHELL
        - celery --broker "$$MIFS_BROKER_URL" inspect ping --destination "mifs@$$(hostname)"
      interval: 30s
      start_period: 2m
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  secrets:
  database:
  queue:
  kernels:
