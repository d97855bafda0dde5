# Alerts for a Grid Engine cluster; doc/monitoring.md lists them.
# critical: the cluster does no work, or is about to stop. warning: for working hours. info: for the record.
#
# `without (instance)` makes one alert of what several sge_webd report. last_over_time() bridges the gap of a failover,
# which would otherwise resolve each alert and raise it anew.
groups:
  - name: sge-master
    rules:
      - alert: SgeUnreachable
        expr: max without (instance) (up{job=~"sge(-.*)?"}) == 0
        for: 5m # a shadow takes over within two minutes
        labels:
          severity: critical
        annotations:
          summary: No sge_webd of {{ $labels.job }} gives metrics
          description: >-
            qping -fmt nagios says whether qmaster is up. If it is, see the scrape's error on the targets page of
            Prometheus; 401 means that the token has ended.

      - alert: SgeWebServerDown
        expr: up{job=~"sge(-.*)?"} == 0 and ignoring (instance) max without (instance) (up) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: sge_webd on {{ $labels.instance }} gives no metrics, though another one does
          description: On that host, see sgewebd status and sgerelayd status.

      - alert: SgeTokenEndsSoon
        expr: min without (instance) (last_over_time(sge_token_expiry_time_seconds[5m])) - time() < 14 * 86400
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The token of Prometheus ends in {{ $value | humanizeDuration }}
          description: Put a new one from qmon -token -read-only -lifetime 365d into its credentials_file.

      - alert: SgeMasterMoved
        expr: max without (instance) (changes(sge_qmaster_epoch[1h])) > 0
        labels:
          severity: info
        annotations:
          summary: Another qmaster has taken over {{ $labels.job }}
          description: qmaster's messages file says why. See that a shadow stands by again.

      - alert: SgeMasterKeepsRestarting
        expr: max without (instance) (changes(sge_qmaster_start_time_seconds[1h])) > 3
        labels:
          severity: warning
        annotations:
          summary: qmaster has started {{ $value }} times within an hour
          description: See its messages file.

      - alert: SgeMasterSlow
        expr: >-
          max without (instance) (
            rate(sge_qmaster_loop_lag_seconds_sum[10m]) / rate(sge_qmaster_loop_lag_seconds_count[10m])) > 0.5
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: qmaster runs {{ $value | humanizeDuration }} late on average
          description: Commands wait that long. See the load and the memory of its host.

      - alert: SgeSpoolSlow
        expr: >-
          max without (instance) (
            rate(sge_qmaster_commit_seconds_sum[10m]) / rate(sge_qmaster_commit_seconds_count[10m])) > 0.5
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A commit to the spool takes {{ $value | humanizeDuration }} on average
          description: Each qsub and each start waits for one. See the spool's disk or file server.

      - alert: SgeSpoolFull
        expr: min without (instance) (last_over_time(sge_spool_free_bytes[5m])) < 128 * 2^20
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The spool's disk has {{ $value | humanize1024 }}B free
          description: Below 32 MiB qmaster refuses new jobs.

      - alert: SgeSpoolFilling
        # A failover and a backup each need room for a copy of the spool.
        expr: >-
          min without (instance) (predict_linear(sge_spool_free_bytes[6h], 86400))
            < max without (instance) (last_over_time(sge_spool_size_bytes[5m])) + 256 * 2^20
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: Within a day, the spool's disk will have no room for a failover or a backup
          description: Make room on the disk that spooling_params in the bootstrap file names.

  - name: sge-hosts
    rules:
      # A host that is off, rebooting or disabled is not faulty.
      - alert: SgeManyHostsFaulty
        expr: >-
          max without (instance) (sum without (host) (last_over_time(sge_host_faulty[5m]))) >= 3
            > 0.2 * max without (instance) (count without (host) (last_over_time(sge_host_faulty[5m])))
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} hosts are down, sick or in error, which is over a fifth of all"
          description: qhost -state lists them with the reasons. Look for what they share, such as a switch or a file server.

      - alert: SgeHostFaulty
        expr: >-
          max without (instance) (last_over_time(sge_host_faulty[5m])) == 1
            unless on (job) ALERTS{alertname="SgeManyHostsFaulty"}
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} is down, sick or in error"
          description: >-
            qhost -state -h {{ $labels.host }} says why. To end this alert while it is repaired:
            qmod -d {{ $labels.host }} -reason TEXT

  - name: sge-jobs
    rules:
      - alert: SgeNothingStarts
        expr: >-
          max without (instance, cause) (sge_waiting_jobs{cause="fits"}) > 0
            and max without (instance) (increase(sge_jobs_started_total[10m])) == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} jobs would fit, and none starts"
          description: See qstat -why -g c, and qmaster's messages file.

      - alert: SgeSchedulerStopped
        expr: max without (instance) (last_over_time(sge_scheduler_stopped[5m])) == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The scheduler has been stopped for an hour
          description: qconf -shistory says who stopped it, and qconf -at scheduler starts it.

      - alert: SgeJobsWaitForFaultyHosts
        expr: >-
          max without (instance) (
            last_over_time(sge_waiting_jobs{cause=~"unknown_hosts|failed_hosts|sick_hosts|queue_error|name_service"}[5m])) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} jobs cannot start because of a fault: {{ $labels.cause }}"
          description: qstat -why -g c names a job, and qstat -why JOB says what it waits for.

      - alert: SgeJobsLost
        # One host's crash loses its jobs at once. This asks for losses that go on.
        expr: max without (instance, outcome) (increase(sge_job_ends_total{outcome="lost"}[30m])) > 0
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: The cluster has been losing jobs for two hours
          description: qacct -j -d 1 -brief -state lost lists them with their hosts.

      - alert: SgeBudgetNearlySpent
        expr: >-
          max without (instance) (
            last_over_time(sge_budget_spent[5m]) / (last_over_time(sge_budget_amount[5m]) > 0)) >= 0.9
        labels:
          severity: info
        annotations:
          summary: The budget {{ $labels.budget }} is {{ $value | humanizePercentage }} spent
          description: Its jobs wait once it does not cover them; see qquota -budget.
