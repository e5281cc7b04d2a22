# For a Prometheus on the Compose network, whose DNS lists every container of a service.
rule_files: [rules.yaml]
scrape_configs:
  - job_name: newsvane
    dns_sd_configs:
      - {names: [crawl, worker, alerter, notifier], type: A, port: 9100}
      - {names: [serve], type: A, port: 8000}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: role}
