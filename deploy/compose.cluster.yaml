# Laid over compose.yaml, this makes three servers on one PostgreSQL and one etcd. See docs/deploy.md.
name: paceline-cluster

x-cluster: &cluster
  PACELINE_TRUST_MESH: "true"
  PACELINE_POSTGRES: postgres://paceline@postgres/paceline
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
  PACELINE_ETCD: etcd:2379

x-node: &node
  build: ..
  networks:
    default: {aliases: [nodes]}
  depends_on:
    postgres: {condition: service_healthy}
    etcd: {condition: service_started}
  read_only: true
  stop_grace_period: 30s
  restart: unless-stopped

services:
  server:
    <<: *node
    environment: {<<: *cluster, PACELINE_ADVERTISE: "server:7700"}
    volumes: !reset []
  server-2:
    <<: *node
    environment: {<<: *cluster, PACELINE_ADVERTISE: "server-2:7700"}
  server-3:
    <<: *node
    environment: {<<: *cluster, PACELINE_ADVERTISE: "server-3:7700"}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: paceline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=paceline]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

  etcd:
    build:
      dockerfile_inline: |
        FROM debian:bookworm-slim
        RUN apt-get update && apt-get install -y --no-install-recommends etcd-server
    command: [etcd, --data-dir=/data, "--listen-client-urls=http://0.0.0.0:2379", "--advertise-client-urls=http://etcd:2379"]
    volumes: ["etcd:/data"]
    restart: unless-stopped

volumes:
  postgres:
  etcd:
