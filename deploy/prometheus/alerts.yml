# docs/runbook.md has a section for each alert, under its name.
groups:
  - name: dibs
    rules:
      - alert: DibsStaleLog
        expr: max by (shard) (dibs_log_lag_seconds) > 5
        for: 1m
        labels: { severity: page }
        annotations: { summary: 'Checks of shard {{ $labels.shard }} bypass the filter.' }
      - alert: DibsLogHole
        expr: max by (shard) (dibs_log_hole) == 1
        for: 15m
        labels: { severity: page }
        annotations: { summary: 'No scan has filled the hole in the log of shard {{ $labels.shard }}.' }
      - alert: DibsNoFilter
        expr: min(dibs_snapshot_version) == 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: A check node has no filter. }
      - alert: DibsFailedChecks
        expr: >-
          sum(rate(dibs_checks_failed_total[5m])) / (sum(rate(dibs_checks_failed_total[5m])) + sum(rate(dibs_checks_total[5m]))) > 0.01
        for: 2m
        labels: { severity: page }
        annotations: { summary: Checks get no answer. }
      - alert: DibsPartDown
        expr: max by (code) (dibs_problems{code=~".*_down|shard_not_writing|disk_full"}) > 0
        for: 2m
        labels: { severity: page }
        annotations: { summary: 'The status says {{ $labels.code }}.' }
      - alert: DibsEventLag
        expr: max by (shard) (dibs_reader_lag_seconds) > 5
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: 'The events or cache marks of shard {{ $labels.shard }} are late.' }
      - alert: DibsOldSnapshot
        expr: min(dibs_snapshot_age_seconds >= 0) > 1800 or absent(dibs_snapshot_age_seconds >= 0)
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: There is no recent snapshot. }
      - alert: DibsFailedPrune
        expr: max(dibs_prune_failed) > 0
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: Old snapshots are filling the bucket. }
      - alert: DibsFullFilter
        expr: max(dibs_filter_fill_ratio) > 1
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: 'The filter is full, and has not grown.' }
      - alert: DibsRetryBacklog
        expr: max(dibs_mark_retry_jobs) > 5000
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Marks are not reaching Redis. }
      - alert: DibsStuckRename
        expr: max(dibs_stuck_renames) > 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: A rename cannot be finished. }
      - alert: DibsDuplicateKeys
        expr: >-
          sum(rate(dibs_duplicate_keys_total[5m])) / sum(rate(dibs_writes_total{operation="register"}[5m])) > 0.2
          and sum(rate(dibs_duplicate_keys_total[5m])) > 1
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Many registrations are of names that exist. }
