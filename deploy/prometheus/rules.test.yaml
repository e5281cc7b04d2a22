# promtool test rules rules.test.yaml
rule_files: [rules.yaml]
tests:
  - name: a healthy system raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="newsvane", role="crawl"}', values: 1x60}
      - {series: 'up{job="newsvane", role="worker", instance="a"}', values: 1x60}
      - {series: 'up{job="newsvane", role="worker", instance="b"}', values: 0x60}
      - {series: 'up{job="newsvane", role="alerter"}', values: 1x60}
      - {series: 'up{job="newsvane", role="notifier"}', values: 1x60}
      - {series: 'up{job="newsvane", role="serve"}', values: 1x60}
      - {series: 'newsvane_records_total{outcome="scored"}', values: 0+100x60}
      - {series: 'newsvane_records_total{outcome="dead"}', values: 0+1x60}
      - {series: 'newsvane_deliveries_total{destination="slack", outcome="failed"}', values: 0+1x60}
      - {series: 'newsvane_deliveries_total{destination="slack", outcome="delivered"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 50m, exp_samples: []}

  - name: a system in trouble raises every alert
    interval: 1m
    input_series:
      - {series: 'newsvane_lag_records{group="newsvane.worker"}', values: 200000x60}
      - {series: 'newsvane_latency_seconds_bucket{group="newsvane.worker", le="30.0"}', values: 0x60}
      - {series: 'newsvane_latency_seconds_bucket{group="newsvane.worker", le="300.0"}', values: 0+9x60}
      - {series: 'newsvane_latency_seconds_bucket{group="newsvane.worker", le="+Inf"}', values: 0+9x60}
      - {series: 'newsvane_records_total{outcome="dead"}', values: 0+100x60}
      - {series: 'newsvane_deliveries_total{destination="slack", outcome="failed"}', values: 0+1x60}
      - {series: 'newsvane_sources{state="failing"}', values: 9x60}
      - {series: 'newsvane_outbox_records', values: 9x60}
      - {series: 'newsvane_repairs_total{view="counts"}', values: 0+1x60}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 50m
        exp_samples: [{labels: '{}', value: 9}]
