"""`oracle rules`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli import options
from oracle_pipeline.model.errors import OracleError


def command(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders of conversations.")],
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Print new rules to paste. None is turned on.")
    ] = False,
    as_json: options.AsJson = False,
    tools: options.ToolsFile = None,
    property_id: options.PropertyId = None,
    format_name: options.FormatName = None,
    speech_only: options.SpeechOnly = False,
    home: options.Home = None,
    config: options.Config = None,
) -> None:
    """Show how often each of the catalog's rules applied and was broken, or suggest rules."""
    from oracle_pipeline.adapters.catalog_source import read_working_tree
    from oracle_pipeline.adapters.files.joining import joined
    from oracle_pipeline.adapters.files.reading import Refusal
    from oracle_pipeline.model.conversation import Conversation
    from oracle_pipeline.privacy.pseudonyms import Pseudonyms
    from oracle_pipeline.workflows.input_notes import RefusalLines
    from oracle_pipeline.workflows.rules.suggestions import suggest_rules
    from oracle_pipeline.workflows.rules.tallies import tally_lines, tally_rules
    from oracle_pipeline.workflows.scan.inputs import Inputs

    if suggest and as_json:
        raise OracleError("--suggest prints YAML, so it cannot be given with --json")
    settings = options.load_settings(home, config)
    catalog, ids = read_working_tree(settings), Pseudonyms(settings.id_key)
    defaults = options.input_defaults(catalog, tools, property_id, format_name, speech_only)
    inputs = Inputs(paths, defaults)
    refusals: dict[Refusal, None] = {}

    def conversations() -> Iterator[Conversation]:
        for record in joined(inputs.records(), defaults):
            if isinstance(record, Conversation):
                yield ids.conversation(record, catalog)
            elif isinstance(record, Refusal):
                refusals[record] = None

    if suggest:
        lines = list(suggest_rules(conversations, catalog))
    elif catalog is None or not catalog.rules:
        raise OracleError("the catalog has no `rules`; `oracle rules --suggest PATH` proposes some")
    else:
        tallies = tally_rules(conversations(), catalog)
        lines = [json.dumps(each.as_json()) for each in tallies] if as_json else list(tally_lines(tallies))
    print("\n".join(lines))
    alike = RefusalLines()
    for line in (*alike.first_few(refusals), *alike.the_rest()):
        options.note(line)
    raise typer.Exit(options.REFUSED_INPUT if refusals else 0)
