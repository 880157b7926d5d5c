# A house for one site, on PostgreSQL and behind HTTPS. docs/deployment.md says how to write .env for it.
name: fairdice

services:
  house:
    build:
      context: ../..
      dockerfile: examples/deploy/Dockerfile
    environment:
      FAIRDICE_DATABASE: postgresql://fairdice:${DATABASE_PASSWORD:?set it in .env}@database:5432/fairdice
      FAIRDICE_ORIGIN: ${SITE:?set it in .env}
      FAIRDICE_TICKET_SECRET: /run/secrets/ticket_secret
      FAIRDICE_WEBHOOK: ${WEBHOOK:?set it in .env}
      FAIRDICE_WEBHOOK_SECRET: /run/secrets/webhook_secret
      # The house publishes no port, so only the proxy can reach it from these networks.
      FAIRDICE_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    secrets: [ticket_secret, webhook_secret]
    volumes:
      - house:/var/lib/fairdice # keys.json, apart from the database: together they foretell the dice.
    depends_on:
      database:
        condition: service_healthy
    init: true
    ulimits:
      nofile: 200000
    restart: unless-stopped

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: fairdice
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on a local socket.
      test: pg_isready --host 127.0.0.1 --port 5432 --username fairdice
      interval: 2s
      retries: 30
    restart: unless-stopped

  proxy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN:?set it in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

secrets:
  ticket_secret:
    environment: TICKET_SECRET
  webhook_secret:
    environment: WEBHOOK_SECRET

volumes:
  house:
  database:
  certificates:
