"""`python -m MODULE` as a process of its own, forked from one that has already imported the slow libraries.

Importing is most of what a command costs. What reads the settings as it is imported is left to each process.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.quick_databases import quicken_databases

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        "dagster",
        "dagster._core.storage.sqlite_storage",
        "dagster._core.execution.execute_in_process",
        "pandas",
        "pyarrow.acero",
        "slack_sdk",
        "oracle_pipeline.cli",
        "oracle_pipeline.local_runs",
        "oracle_pipeline.workflows.explain.replies",
        "oracle_pipeline.workflows.explain.steps",
        "oracle_pipeline.workflows.fixes.drafting",
        "oracle_pipeline.workflows.fixes.followup.follow",
        "oracle_pipeline.workflows.fixes.queue",
        "oracle_pipeline.workflows.scan.scanner",
    ]
)


def start_module(module, *args, cwd, env, stdout=os.devnull, stderr=os.devnull):
    """Its output is appended to those files."""
    arguments = [module, *map(str, args)]
    process = _SERVER.Process(target=_run, args=(arguments, os.path.abspath(cwd), dict(env), stdout, stderr))
    process.start()
    return process


def run_module(module, *args, cwd, env):
    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        process = start_module(module, *args, cwd=cwd, env=env, stdout=stdout, stderr=stderr)
        try:
            process.join()
        finally:
            process.kill()  # if the test has timed out
        return subprocess.CompletedProcess(args, process.exitcode, stdout.read_text(), stderr.read_text())


def _run(arguments, cwd, env, stdout, stderr):
    gc.freeze()  # a collection would copy every page of the server's
    multiprocessing.set_start_method(None, force=True)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        with open(path, "ab") as file:
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    quicken_databases()
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__")
