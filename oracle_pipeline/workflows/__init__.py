"""The steps that assets and commands run: plain functions that take the stores and adapters they use.

Nothing here imports Dagster.
"""
