# For `dagster instance migrate` alone. It opens the launcher too, so with one it needs that one's settings and rights.
telemetry:
  enabled: false

storage:
  postgres:
    postgres_url:
      env: ORACLE_DATABASE_URL

compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
