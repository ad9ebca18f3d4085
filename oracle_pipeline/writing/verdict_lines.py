"""The lines of an explanation that tell of other people's verdicts, and of a call as a whole."""

from collections import defaultdict

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.diagnosis.turn_case import is_fair_housing
from oracle_pipeline.model.bundle import CallLead, Said
from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.privacy.safe_names import capitalised, joined, named
from oracle_pipeline.writing.plain import counted

MOST_TOLD = 5

_LEVELS = {"fail": "failed", "warn": "warned about"}
_JUST_FAILED = ("fail", "failed", "failure")


def objections(terms: Terms, *levels: str) -> str:
    """The judges and their levels only: what one objected to is as sensitive as its remarks."""
    judges = sorted(
        terms.evidence["judges"].items(), key=lambda each: (not is_fair_housing(each[0]), each[1])
    )
    return "; ".join(
        f"{joined(names)} {_LEVELS[level]} this turn"
        for level in levels
        if (names := [_judge(name) for name, given in judges if given == level])
    )


def what_others_said(terms: Terms, too: bool) -> str | None:
    others = terms.evidence.get("others", [])
    cited = terms.finding.get("citedBy")
    # A platform often gives one thumb twice: for its turn, and for the call.
    placed = {(one["name"], one["value"]) for one in others if one["turn"]}
    others = [
        one for one in others if one["turn"] or _points(one) or (one["name"], one["value"]) not in placed
    ]
    plain = [_score(one, terms) for one in others if one["kind"] == "score" and not _points(one)]
    sentences = (
        [f"the {'scores' if plain[1:] else 'score'} {_listed(plain)} failed{' too' * too}"] if plain else []
    )
    sentences += [
        _sentence(one, terms, too and one["name"] != cited)
        for one in others
        if one["kind"] != "score" or _points(one)
    ][:MOST_TOLD]
    return " ".join(f"{capitalised(sentence)}." for sentence in dict.fromkeys(sentences)) or None


def what_was_checked(terms: Terms) -> str | None:
    call = terms.evidence.get("call")
    if not call or not call["sound"]:
        return None
    faults = "; ".join(CHECKS[key].words.summary for key in call["sound"] if key in CHECKS)
    return f"Checked for in its {counted(call['turns'], 'turn')}, and not found: {faults}."


def leads(terms: Terms) -> str | None:
    call = terms.evidence.get("call")
    if not call or not call["turns"]:
        return None
    turns: dict[str, list[str]] = defaultdict(list)
    for lead in sorted(call["leads"], key=lambda lead: lead["turn"] != terms.bundle["turn"]):
        turns[_lead(lead)].append(str(lead["turn"]))
    told = [f"{what}, in {'turns' if at[1:] else 'turn'} {joined(at)}" for what, at in turns.items()]
    more = [f"and {len(told) - MOST_TOLD} more"] if told[MOST_TOLD:] else []
    return f"Leads: {'; '.join(told[:MOST_TOLD] + more) or 'none'}."


def _lead(lead: CallLead) -> str:
    fault = CHECKS[lead["key"]].words.summary if lead["key"] in CHECKS else "a fault"
    subject = named(lead["subject"], "")
    return f"{'possibly ' * lead['unverified']}{fault}" + (f" ({subject})" if subject else "")


def _points(one: Said) -> bool:
    return (one["quoteFound"], one["ruleFound"]) != (None, None)


def _score(one: Said, terms: Terms) -> str:
    value = one["value"] or ""
    is_shown = (
        value not in _JUST_FAILED and not value.startswith("label_") and not check_explanation(value, ())
    )
    is_elsewhere = (
        one["turn"] and not one["quoteFound"] and (terms.is_call or one["turn"] != terms.bundle["turn"])
    )
    notes = [value] * is_shown + [f"on turn {one['turn']}"] * bool(is_elsewhere)
    return named(one["name"], "with no name") + (f" ({', '.join(notes)})" if notes else "")


def _listed(items: list[str]) -> str:
    more = [f"{len(items) - MOST_TOLD} more"] if items[MOST_TOLD:] else []
    *first, last = items[:MOST_TOLD] + more
    return f"{', '.join(first)} and {last}" if first else last


def _sentence(one: Said, terms: Terms, too: bool) -> str:
    known = CHECKS.get(one["name"])
    if one["kind"] == "grade":
        return f"the team's own grader gave this turn {one['value']}, and no reason"
    if one["kind"] == "built-in check":
        return f"the built-in checks found {known.words.summary if known else 'a fault'} here too"
    if one["kind"] == "score":
        who = f"the score {_score(one, terms)} failed{' too' * too}"
    elif known:
        who = f"the team's own grader found {known.words.summary}"
    else:
        who = f"the team's check {named(one['name'], 'with no name')} fired"
    is_in_other_row = all(found["key"] != one["name"] for found in terms.evidence["findings"])
    who += " too" * (one["kind"] == "check" and is_in_other_row)
    return "; ".join(filter(None, (who, _quote(one), _rule(one))))


def _quote(one: Said) -> str | None:
    if one["quoteFound"] is None:
        return None
    if one["quoteFound"]:
        return f"the words that it quotes are in turn {one['turn']}"
    return "the words that it quotes were not found in what the agent said"


def _rule(one: Said) -> str | None:
    if one["ruleFound"] is None:
        return None
    if "teamRule" in one:
        return f"it cites the team's rule {named(one['teamRule'], 'with no name')}"
    if one["ruleLine"]:
        return f"the rule that it cites is in the prompt, at line {one['ruleLine']}"
    if one["ruleFound"]:
        return "it cites one of the team's rules"
    return "the rule that it cites was not found in the speaker's prompt or the team's rules"


def _judge(name: str) -> str:
    shown = "fair-housing" if is_fair_housing(name) else named(name, "")
    return f"the {shown} judge" if shown else "a judge"
