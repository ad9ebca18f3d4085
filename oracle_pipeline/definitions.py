"""What Dagster loads: every asset, check, job, sensor and schedule, with the resources."""

import importlib
import pkgutil
import warnings

import dagster as dg
from dagster._core.definitions.definitions_load_context import DefinitionsLoadContext

from oracle_pipeline.collector import collect_seldom
from oracle_pipeline.orchestration.resources import resources_for
from oracle_pipeline.settings import Settings

if DefinitionsLoadContext.is_set():  # in Dagster's own processes, and not in a program that imports this
    collect_seldom()

# Dagster is pinned to one minor release, so its notices of features that may change are only noise.
for _category in (dg.BetaWarning, dg.PreviewWarning):
    warnings.filterwarnings("ignore", category=_category)

_MODULES = [
    importlib.import_module(module.name)
    for package in ("oracle_pipeline.assets", "oracle_pipeline.sensors")
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
]

# A step takes milliseconds and a new process takes seconds, so a run is one process.
defs = dg.load_definitions_from_modules(
    _MODULES, resources=resources_for(Settings.from_env()), executor=dg.in_process_executor
)
