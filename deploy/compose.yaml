# One node on PostgreSQL. Put two secrets in deploy/.env, each from `openssl rand -hex 32`:
# VIEWSHED_MASTER_KEY and POSTGRES_PASSWORD. `docker compose logs viewshed` shows how to sign in.
# Any other VIEWSHED_ variable in that file reaches the server too.
name: viewshed

services:
  viewshed:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      VIEWSHED_DATABASE_URL: postgres://viewshed:${POSTGRES_PASSWORD:?}@postgres/viewshed
      VIEWSHED_MASTER_KEY: ${VIEWSHED_MASTER_KEY:?}
      VIEWSHED_PUBLIC_URL: ${VIEWSHED_PUBLIC_URL:-http://localhost:7700}
    ports:
      - 127.0.0.1:7700:7700
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    tmpfs: /tmp
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 60s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: viewshed
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, viewshed]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  postgres:
