# The Dagster instance that `oracle` commands use, unless DAGSTER_HOME names one of your own.
telemetry:
  enabled: false

nux:
  enabled: false

# Dagster would otherwise print every event of every run. They are all in the UI.
python_logs:
  python_log_level: INFO

# Lets `new_input` watch the folder between ticks.
sensors:
  use_threads: true
  num_workers: 2  # one for it, and one for the rest

run_queue:
  dequeue_interval_seconds: 2

concurrency:
  runs:
    max_concurrent_runs: 6
    tag_concurrency_limits:
      # Slow drafts and long bursts each leave room for everything else.
      - key: oracle/cause
        limit: 2
      - key: oracle/turns
        limit: 3

# A run whose process was killed would otherwise hold its place in the queue for ever.
run_monitoring:
  enabled: true
  max_runtime_seconds: 3600

retention:
  sensor:
    purge_after_days: 7
