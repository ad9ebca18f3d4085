"""A soak worker that runs only the fix jobs, beside those that explain, as the daemon would have it."""

from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.settings import Settings

with LocalRunner(Settings.from_env()) as runner:
    runner.work_on_fixes()
