"""`oracle show`"""

from oracle_pipeline.cli.options import Config, ConversationId, Home, open_runtime


def command(conversation: ConversationId, home: Home = None, config: Config = None) -> None:
    """Print a stored call with each turn's grade and findings. It shows the caller's own words."""
    from oracle_pipeline.workflows.reports.call_listing import show_call

    with open_runtime(home, config) as runtime:
        print(*show_call(runtime.store, runtime.catalog, conversation), sep="\n")
