import json

from oracle_pipeline.cli.options import AsJson, Config, ConversationId, Home, TurnOrWorst, note, open_runtime


def command(
    conversation: ConversationId,
    turn: TurnOrWorst = None,
    as_json: AsJson = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Print the evidence bundle of a stored turn of any age. Nothing is stored or posted."""
    import yaml

    from oracle_pipeline.workflows.explain.steps import evidence_on_demand
    from oracle_pipeline.workflows.reports.call_outline import source_of

    with open_runtime(home, config) as runtime:
        for warning in runtime.pinned.warnings:
            note(f"warning: {warning}")
        bundle, kept = evidence_on_demand(runtime.store, runtime.pinned, conversation, turn)
        stored = runtime.store.conversations.get(bundle["conversationId"])
    if stored and stored.origin.file:
        note(f"note: read from {source_of(stored)}")
    if kept and kept.row != bundle["row"]:
        note(f"note: built under today's catalog; the decision that counts is row {kept.row}, {kept.bucket}")
    text = json.dumps(bundle, indent=2)
    print(text if as_json else yaml.safe_dump(json.loads(text), sort_keys=False).rstrip())
