# Scrapes one cluster. Use it as it is, or copy the last two sections into your own; see doc/monitoring.md.
# Paths are relative to this file.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - sge-alerts.yml

scrape_configs:
  # One job for each cluster, with all its sge_webd as targets. The rules expect the name sge, or sge-SOMETHING.
  - job_name: sge
    authorization:
      credentials_file: sge-token # qmon -token -read-only -lifetime 365d -name prometheus
    # For an sge_webd on another host:
    # scheme: https
    # tls_config:
    #   ca_file: sge-ca.pem # if the system does not trust its certificate
    static_configs:
      - targets:
          - 127.0.0.1:9464
