"""`oracle scan`: grades and explains files, with no store and no Dagster."""

from oracle_pipeline.workflows.scan.lines import scan_conversation

__all__ = ["scan_conversation"]
