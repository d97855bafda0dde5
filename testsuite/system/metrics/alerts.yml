# For `promtool test rules`: hours of made-up history, and which alerts are then firing. One value is a minute.
rule_files: [sge-alerts.yml]
evaluation_interval: 1m
tests:
  - name: a failover wakes nobody, and a host's alert lasts through it
    interval: 1m
    input_series:
      - { series: 'up{job="sge", instance="a"}', values: 1x30 0x1 1x10 }
      - { series: 'sge_qmaster_epoch{job="sge", instance="a"}', values: 0x30 stale _ 1x10 }
      - { series: 'sge_host_faulty{job="sge", instance="a", host="n1"}', values: 1x30 stale _ 1x10 }
    promql_expr_test:
      - expr: &history count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1d]))
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="SgeHostFaulty"}', value: 1 }
          - { labels: '{alertname="SgeMasterMoved"}', value: 1 }
      - expr: sum(count_over_time(ALERTS{alertstate="firing", host="n1"}[1d]))
        eval_time: 40m
        exp_samples: [{ value: 21 }]

  - name: one of two web servers is a warning, and all of a cluster's are one alarm
    interval: 1m
    input_series:
      - { series: 'up{job="sge", instance="a"}', values: 1x30 }
      - { series: 'up{job="sge", instance="b"}', values: 0x30 }
      - { series: 'up{job="sge-two", instance="c"}', values: 0x30 }
      - { series: 'up{job="sge-two", instance="d"}', values: 0x30 }
      - { series: 'up{job="node", instance="e"}', values: 0x30 }
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="SgeWebServerDown", job="sge"}', value: 1 }
          - { labels: '{alertname="SgeUnreachable", job="sge-two"}', value: 1 }

  - name: many hosts are one alarm
    interval: 1m
    input_series:
      - { series: 'sge_host_faulty{job="sge", instance="a", host="n1"}', values: 1x60 }
      - { series: 'sge_host_faulty{job="sge", instance="a", host="n2"}', values: 1x60 }
      - { series: 'sge_host_faulty{job="sge", instance="a", host="n3"}', values: 1x60 }
      - { series: 'sge_host_faulty{job="sge", instance="a", host="n4"}', values: 0x60 }
    promql_expr_test:
      - { expr: *history, eval_time: 1h, exp_samples: [{ labels: '{alertname="SgeManyHostsFaulty"}', value: 1 }] }

  - name: what passes by itself raises nothing
    interval: 1m
    input_series:
      - { series: 'sge_host_faulty{job="sge", instance="a", host="n1"}', values: 0x10 1x10 0x160 }
      - { series: 'sge_job_ends_total{job="sge", instance="a", outcome="lost"}', values: 0x10 64x170 }
      - { series: 'sge_scheduler_stopped{job="sge", instance="a"}', values: 1x30 0x150 }
      - { series: 'sge_qmaster_start_time_seconds{job="sge", instance="a"}', values: 1x10 2x2 3x170 }
      - { series: 'sge_waiting_jobs{job="sge", instance="a", cause="full"}', values: 5000x180 }
      - { series: 'sge_waiting_jobs{job="sge", instance="a", cause="fits"}', values: 5x180 }
      - { series: 'sge_jobs_started_total{job="sge", instance="a"}', values: 0+1x180 }
      - { series: 'sge_spool_size_bytes{job="sge", instance="a"}', values: 1e9x180 }
      - { series: 'sge_spool_free_bytes{job="sge", instance="a"}', values: 9e9x30 8e9x1 9e9x150 }
      - { series: 'sge_budget_spent{job="sge", instance="a", budget="closed"}', values: 5x180 }
      - { series: 'sge_budget_amount{job="sge", instance="a", budget="closed"}', values: 0x180 }
    promql_expr_test:
      - { expr: *history, eval_time: 3h, exp_samples: [] }

  - name: what lasts raises its alert
    interval: 1m
    input_series:
      - { series: 'sge_token_expiry_time_seconds{job="sge", instance="a"}', values: 86400x180 }
      - { series: 'sge_qmaster_start_time_seconds{job="sge", instance="a"}', values: 0+1x180 }
      - { series: 'sge_qmaster_loop_lag_seconds_sum{job="sge", instance="a"}', values: 0+30x180 }
      - { series: 'sge_qmaster_loop_lag_seconds_count{job="sge", instance="a"}', values: 0+30x180 }
      - { series: 'sge_qmaster_commit_seconds_sum{job="sge", instance="a"}', values: 0+30x180 }
      - { series: 'sge_qmaster_commit_seconds_count{job="sge", instance="a"}', values: 0+30x180 }
      - { series: 'sge_spool_size_bytes{job="sge", instance="a"}', values: 1e9x180 }
      - { series: 'sge_spool_free_bytes{job="sge", instance="a"}', values: 1.8e9-1e7x180 }
      - { series: 'sge_waiting_jobs{job="sge", instance="a", cause="fits"}', values: 5x180 }
      - { series: 'sge_waiting_jobs{job="sge", instance="a", cause="sick_hosts"}', values: 5x180 }
      - { series: 'sge_jobs_started_total{job="sge", instance="a"}', values: 7x180 }
      - { series: 'sge_scheduler_stopped{job="sge", instance="a"}', values: 1x180 }
      - { series: 'sge_job_ends_total{job="sge", instance="a", outcome="lost"}', values: 0+1x180 }
      - { series: 'sge_budget_spent{job="sge", instance="a", budget="ocean"}', values: 95x180 }
      - { series: 'sge_budget_amount{job="sge", instance="a", budget="ocean"}', values: 100x180 }
    promql_expr_test:
      - expr: *history
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="SgeTokenEndsSoon"}', value: 1 }
          - { labels: '{alertname="SgeMasterKeepsRestarting"}', value: 1 }
          - { labels: '{alertname="SgeMasterSlow"}', value: 1 }
          - { labels: '{alertname="SgeSpoolSlow"}', value: 1 }
          - { labels: '{alertname="SgeSpoolFull"}', value: 1 }
          - { labels: '{alertname="SgeSpoolFilling"}', value: 1 }
          - { labels: '{alertname="SgeNothingStarts"}', value: 1 }
          - { labels: '{alertname="SgeSchedulerStopped"}', value: 1 }
          - { labels: '{alertname="SgeJobsWaitForFaultyHosts"}', value: 1 }
          - { labels: '{alertname="SgeJobsLost"}', value: 1 }
          - { labels: '{alertname="SgeBudgetNearlySpent"}', value: 1 }
