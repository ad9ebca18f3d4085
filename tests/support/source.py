"""A repository's files, held in memory."""

from oracle_pipeline.catalog.model import SourceFile
from oracle_pipeline.catalog.parse import parse_catalog


def reader_of(files):
    return {name: SourceFile(text.encode(), "") for name, text in files.items()}.get


def catalog_of(files, **prompts):
    agents = "".join(f"  {slug}: {{prompt: '{place}'}}\n" for slug, place in prompts.items())
    return parse_catalog(f"agents:\n{agents}", "oracle.yaml", reader_of(files))
