"""Takes a call's words out of a bundle that is already made."""

from copy import deepcopy

from oracle_pipeline.model.bundle import Bundle, PromptFacts
from oracle_pipeline.privacy.quotes import Quote, safe_excerpt, safe_figure, safe_quote, safe_topics

QUOTE_RULES = 2  # the first rules showed a whole sentence, less its names and numbers


def without_quotes(bundle: Bundle, reason: str) -> Bundle:
    """Nor the figure, nor the caller's topics. A line of a prompt file is the team's, and stays."""
    bundle = deepcopy(bundle)
    evidence = bundle["evidence"]
    evidence["inboundTopics"] = []
    for prompt in _system_messages(bundle):
        prompt["excerpt"] = None
    has_quote = evidence["responseQuote"] is not None
    return _with_quote(bundle, Quote(None, reason if has_quote else evidence["responseQuoteWithheld"]))


def under_todays_rules(bundle: Bundle) -> Bundle:
    """A bundle is kept and rendered again, so one made under laxer rules is filtered once more."""
    if bundle["evidence"].get("quoteRules") == QUOTE_RULES:
        return bundle
    bundle = deepcopy(bundle)
    evidence = bundle["evidence"]
    deciding, said = evidence["deciding"], evidence["responseQuote"]
    topics = deciding["topics"] if deciding else []
    evidence["inboundTopics"] = safe_topics(evidence["inboundTopics"], topics)
    for prompt in _system_messages(bundle):
        prompt["excerpt"] = safe_excerpt(prompt["excerpt"] or "", said or "", None, None).text
    if said is None:
        return _with_quote(bundle, Quote(None, evidence["responseQuoteWithheld"]))
    figure = (deciding and deciding["figure"]) or ""
    return _with_quote(bundle, safe_quote(said, None, None, (), figure, topics))


def _system_messages(bundle: Bundle) -> list[PromptFacts]:
    prompts = (bundle["evidence"]["prompt"], bundle["evidence"]["receiverPrompt"])
    return [prompt for prompt in prompts if prompt and prompt["file"] is None]


def _with_quote(bundle: Bundle, quote: Quote) -> Bundle:
    evidence = bundle["evidence"]
    evidence["responseQuote"], evidence["responseQuoteWithheld"] = quote.text, quote.withheld
    if deciding := evidence["deciding"]:
        deciding["figure"] = safe_figure(deciding["figure"] or "", quote.text)
    bundle["quotes"] = list(dict.fromkeys(filter(None, (quote.text, evidence["prompt"]["excerpt"]))))
    return bundle
