# Put the variables below in deploy/.env; docs/operations.md says how.
name: memsteward

x-settings: &settings
  MEMSTEWARD_URL: ${MEMSTEWARD_URL:?the address that people use}
  MEMSTEWARD_MASTER_KEY: ${MEMSTEWARD_MASTER_KEY:?openssl rand -base64 32}
  MEMSTEWARD_METRICS_TOKEN: ${MEMSTEWARD_METRICS_TOKEN:-}
  MEMSTEWARD_EMAIL_URL: ${MEMSTEWARD_EMAIL_URL:-}
  DATABASE_URL: postgresql://memsteward_app:${APP_PASSWORD:?openssl rand -hex 24}@database/memsteward
  MEMSTEWARD_VAULT_URL: postgresql://vault:${VAULT_PASSWORD:?openssl rand -hex 24}@vault/vault
  REDIS_URL: redis://redis/0

x-image: &image
  build: {context: .., dockerfile: deploy/Dockerfile}

x-process: &process
  <<: *image
  environment: *settings
  restart: unless-stopped
  depends_on:
    admin: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-postgres: &postgres
  image: postgres:17
  restart: unless-stopped
  # Errors would otherwise copy statements and values into the log.
  command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
  healthcheck:
    test: [CMD, pg_isready, --host=127.0.0.1]
    interval: 2s
    retries: 60

services:
  web:
    <<: *process
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 2m
  worker:
    <<: *process
    command: [worker]
  beat:
    <<: *process
    command: [beat]

  # Migrates at every start, and runs the operator's commands. It alone has the owner's password.
  admin:
    <<: *image
    command: [migrate]
    environment:
      <<: *settings
      MEMSTEWARD_OWNER_DATABASE_URL: postgresql://memsteward_owner:${OWNER_PASSWORD:?openssl rand -hex 24}@database/memsteward
    depends_on:
      database: {condition: service_healthy}
      vault: {condition: service_healthy}

  database:
    <<: *postgres
    environment:
      POSTGRES_DB: memsteward
      POSTGRES_USER: memsteward_owner
      POSTGRES_PASSWORD: ${OWNER_PASSWORD}
      APP_PASSWORD: ${APP_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
      - ./app-role.sql:/docker-entrypoint-initdb.d/app-role.sql:ro
  vault:
    <<: *postgres
    environment:
      POSTGRES_USER: vault
      POSTGRES_PASSWORD: ${VAULT_PASSWORD}
    volumes: ["vault:/var/lib/postgresql/data"]
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]  # it holds only what the sweep would send again

volumes:
  database:
  vault:
