# For a scrape job named newsvane whose targets have a `role` label.
groups:
  - name: newsvane
    rules:
      - alert: NewsvaneRoleDown
        expr: >-
          absent(up{job="newsvane", role="crawl"} == 1) or absent(up{job="newsvane", role="worker"} == 1)
          or absent(up{job="newsvane", role="alerter"} == 1) or absent(up{job="newsvane", role="notifier"} == 1)
          or absent(up{job="newsvane", role="serve"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A role has no process that answers. See `newsvane status`.

      - alert: NewsvaneBacklog
        expr: sum by (group) (newsvane_lag_records) > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} is far behind. Add processes of that role."

      - alert: NewsvaneNothingScored
        expr: (sum(increase(newsvane_records_total{outcome="scored"}[2h])) or vector(0)) == 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: Nothing has been scored for hours. Silence may not mean good news.

      - alert: NewsvaneSlow
        expr: >-
          histogram_quantile(0.99, sum by (group, le) (rate(newsvane_latency_seconds_bucket[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Records wait more than 30 s for {{ $labels.group }}."

      - alert: NewsvaneDeadLetters
        expr: >-
          sum(rate(newsvane_records_total{outcome="dead"}[10m])) / sum(rate(newsvane_records_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the input cannot be scored. See `newsvane tail dead`.

      - alert: NewsvaneDeliveryFailing
        expr: >-
          sum by (destination) (rate(newsvane_deliveries_total{outcome="failed"}[15m])) > 0
          unless sum by (destination) (rate(newsvane_deliveries_total{outcome="delivered"}[15m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Alerts do not reach {{ $labels.destination }}. They are kept and retried."

      - alert: NewsvaneSourcesFailing
        expr: sum(newsvane_sources{state="failing"}) / sum(newsvane_sources) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most sources fail. See `newsvane status`.

      - alert: NewsvaneOutboxStuck
        expr: min_over_time(newsvane_outbox_records[10m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A crawler cannot write to Kafka. It keeps what it has found.

      - alert: NewsvaneRedisKeepsLosingData
        expr: sum by (view) (increase(newsvane_repairs_total[1h])) > 3
        labels: {severity: warning}
        annotations:
          summary: Redis is restored from Kafka again and again. Check its persistence and its eviction policy.
