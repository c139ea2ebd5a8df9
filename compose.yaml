# The web server, PostgreSQL and up to ten workers. See docs/deployment.md.

x-topicsite: &topicsite
  build: .
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  # Compose itself reads .env only to fill in this file. This passes its settings on.
  env_file:
    - path: .env
      required: false
  environment:
    TOPICSITE_DATA_DIR: /data
    TOPICSITE_DATABASE_URL: postgresql://topicsite@database/topicsite
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    TOPICSITE_URL: ${TOPICSITE_URL:-}
    TOPICSITE_PUBLIC: ${TOPICSITE_PUBLIC:-false}
    TOPICSITE_DISQUS_KEY: ${TOPICSITE_DISQUS_KEY:-}
    TOPICSITE_LLM_URL: ${TOPICSITE_LLM_URL:-}
    TOPICSITE_LLM_MODEL: ${TOPICSITE_LLM_MODEL:-}
    TOPICSITE_LLM_KEY: ${TOPICSITE_LLM_KEY:-}
    TOPICSITE_LLM_DAILY_TOKENS: ${TOPICSITE_LLM_DAILY_TOKENS:-}
    TOPICSITE_LLM_TIMEOUT: ${TOPICSITE_LLM_TIMEOUT:-}
    # The proxy's requests come from Docker's gateway, whose address varies. Trusting any is safe
    # only while the port below is published on loopback alone.
    TOPICSITE_PROXY: ${TOPICSITE_PROXY:-${TOPICSITE_URL:+*}}
  volumes:
    - data:/data

services:
  web:
    <<: *topicsite
    command: ["serve", "--host", "0.0.0.0", "--no-workers"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 1m

  worker:
    <<: *topicsite
    command: ["worker"]

  database:
    image: postgres:17
    # 45 for each worker, and the rest for the web server and commands. The default is 100.
    command: ["postgres", "-c", "max_connections=${POSTGRES_MAX_CONNECTIONS:-500}"]
    # Parallel queries and vacuums run out of Docker's 64 MB.
    shm_size: 1gb
    restart: unless-stopped
    environment:
      POSTGRES_USER: topicsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "topicsite"]
      interval: 5s
      retries: 12
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  data:
  database:
