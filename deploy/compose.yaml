# A trial on one machine: a server, made-up traffic, Prometheus and Grafana. See docs/deploy.md.
# The containers trust their own network. Only gRPC and Grafana are published, and only on loopback.
name: paceline

services:
  server:
    build: ..
    environment:
      PACELINE_TRUST_MESH: "true"
    networks:
      default: {aliases: [nodes]}
    ports: ["127.0.0.1:7700:7700"]
    volumes: ["data:/data"]
    read_only: true
    stop_grace_period: 30s
    restart: unless-stopped

  traffic:
    build: ..
    entrypoint: [paceline-loadgen, traffic, --server=nodes:7700, --plaintext, --for=24h]
    depends_on: [server]
    restart: on-failure

  prometheus:
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fleet.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["./grafana/provisioning:/etc/grafana/provisioning:ro", "./grafana/dashboards:/etc/grafana/dashboards:ro"]
    restart: unless-stopped

volumes:
  data:
  prometheus:
