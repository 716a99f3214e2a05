global:
  scrape_interval: 5s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: paceline
    # Every server in the compose files answers to this name.
    dns_sd_configs:
      - {names: [nodes], type: A, port: 7701, refresh_interval: 5s}
