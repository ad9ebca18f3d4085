# One machine: each run is a process in the `code` container of compose.yaml.
telemetry:
  enabled: false

nux:
  enabled: false

storage:
  postgres:
    postgres_url:
      env: ORACLE_DATABASE_URL

# The platform collects each container's output. A run's events are kept in Postgres.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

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

# A run whose container was lost would otherwise hold its place in the queue for ever.
run_monitoring:
  enabled: true
  start_timeout_seconds: 300
  max_runtime_seconds: 3600

retention:
  sensor:
    purge_after_days: 7
