# Each alert is silent at 15 minutes, and fires at 60.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'dibs_log_lag_seconds{shard="1"}', values: 0.5x20 9x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsStaleLog }
      - eval_time: 60m
        alertname: DibsStaleLog
        exp_alerts:
          - exp_labels: { severity: page, shard: '1' }
            exp_annotations: { summary: 'Checks of shard 1 bypass the filter.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_log_hole{shard="1"}', values: 0x5 1x5 0x8 1x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsLogHole }
      - eval_time: 60m
        alertname: DibsLogHole
        exp_alerts:
          - exp_labels: { severity: page, shard: '1' }
            exp_annotations: { summary: 'No scan has filled the hole in the log of shard 1.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_snapshot_age_seconds', values: 0+60x80 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsOldSnapshot }
      - eval_time: 60m
        alertname: DibsOldSnapshot
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: 'There is no recent snapshot.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_filter_fill_ratio', values: 0.98x20 1.02x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsFullFilter }
      - eval_time: 60m
        alertname: DibsFullFilter
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: 'The filter is full, and has not grown.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_mark_retry_jobs', values: 40x20 9000x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsRetryBacklog }
      - eval_time: 60m
        alertname: DibsRetryBacklog
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: 'Marks are not reaching Redis.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_stuck_renames', values: 0x20 1x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsStuckRename }
      - eval_time: 60m
        alertname: DibsStuckRename
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: 'A rename cannot be finished.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_duplicate_keys_total', values: 0+10x20 200+300x60 }
      - { series: 'dibs_writes_total{operation="register"}', values: 0+600x80 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsDuplicateKeys }
      - eval_time: 60m
        alertname: DibsDuplicateKeys
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: 'Many registrations are of names that exist.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_prune_failed', values: 0x5 1x5 0x8 1x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsFailedPrune }
      - eval_time: 60m
        alertname: DibsFailedPrune
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: Old snapshots are filling the bucket. }
  # No builder reports at all.
  - alert_rule_test:
      - eval_time: 10m
        alertname: DibsOldSnapshot
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: There is no recent snapshot. }
  - interval: 1m
    input_series:
      - { series: 'dibs_snapshot_version', values: 7x20 0x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsNoFilter }
      - eval_time: 60m
        alertname: DibsNoFilter
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: 'A check node has no filter.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_checks_failed_total', values: 0x20 0+100x60 }
      - { series: 'dibs_checks_total{layer="filter"}', values: 0+1000x80 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsFailedChecks }
      - eval_time: 60m
        alertname: DibsFailedChecks
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: 'Checks get no answer.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_problems{code="cache_down"}', values: 0x20 1x60 }
      - { series: 'dibs_problems{code="resharding"}', values: 1x80 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsPartDown }
      - eval_time: 60m
        alertname: DibsPartDown
        exp_alerts:
          - exp_labels: { severity: page, code: cache_down }
            exp_annotations: { summary: 'The status says cache_down.' }
  - interval: 1m
    input_series:
      - { series: 'dibs_reader_lag_seconds{shard="1",reader="events"}', values: 1x20 600x60 }
    alert_rule_test:
      - { eval_time: 15m, alertname: DibsEventLag }
      - eval_time: 60m
        alertname: DibsEventLag
        exp_alerts:
          - exp_labels: { severity: ticket, shard: '1' }
            exp_annotations: { summary: 'The events or cache marks of shard 1 are late.' }
