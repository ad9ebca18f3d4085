"""Turns the text of oracle.yaml into a Catalog, or names the first mistake with its line."""

import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace

from oracle_pipeline.catalog.model import Catalog, FixSettings, Property, Rubric
from oracle_pipeline.catalog.parse_agents import Fleet
from oracle_pipeline.catalog.parse_files import Files, Read
from oracle_pipeline.catalog.parse_rules import parse_rules
from oracle_pipeline.catalog.parse_verdicts import parse_check_names, parse_scores
from oracle_pipeline.catalog.parse_yaml import Value, load, suggest

VERSION = 1

_KEYS = (
    "version", "agent_name", "grader", "github", "nightly_channel", "fix_channel", "default_channel",
    "rubric", "fixes", "properties", "property_variable", "property_by_agent", "topics", "briefing",
    "agents", "tools", "tools_complete", "topics_guessed", "rules", "quotes", "quote_words",
    "scores", "checks",
)  # fmt: skip
_FIX_KEYS = (
    "branch_prefix", "base_branch", "max_per_day", "drafter_command", "drafter_env", "drafter_minutes",
    "eval_dir", "model_url", "model_name", "model_key_env", "model_samples", "max_requests", "replay",
    "replay_turns",
)  # fmt: skip
_GITHUB = re.compile(r"(?:https://github\.com/|git@github\.com:)?([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_NOT_IN_A_BRANCH = re.compile(r"[\x00-\x20~^:?*\[\\]|\.\.|//|@\{|^[-/.]|/\.|\.lock/")


def parse_catalog(
    text: str,
    file_name: str,
    read: Read,
    commit: str | None = None,
    folder: str | None = None,
    check_keys: Collection[str] = (),
) -> Catalog:
    """`folder` is the catalog's place inside its repository, which no path may leave; None outside git."""
    root = load(text, file_name)
    _check_version(root)
    top = root.fields(*_KEYS)
    files = Files(read, commit, folder)
    properties = _properties(top["properties"])
    fleet = Fleet(top["topics"], top["tools"], files)
    briefing = top["briefing"].fields("topics", "file")
    briefing_topics = fleet.topic_names(briefing["topics"])
    agents = fleet.agents(top["agents"], properties)
    rubric = top["rubric"].fields("follow_handoffs", "detector", "checks")
    says_what_exists = bool(top["tools"] or fleet.tools)
    grader = top["grader"].choice(("builtin", "external", "both"))
    catalog = Catalog(
        agent_name=top["agent_name"].text(),
        grader="external" if grader == "external" else "both" if grader == "both" else "builtin",
        quotes="none" if top["quotes"].choice(("filtered", "none")) == "none" else "filtered",
        quote_words=tuple(top["quote_words"].texts()),
        github=_github(top["github"]),
        nightly_channel=top["nightly_channel"].text(),
        fix_channel=top["fix_channel"].text(),
        default_channel=top["default_channel"].text(),
        rubric=Rubric(
            rubric["follow_handoffs"].flag(True),
            files.path(rubric["detector"]),
            _deductions(rubric["checks"], check_keys),
        ),
        fixes=_fixes(top["fixes"], files),
        properties=properties,
        property_variable=top["property_variable"].text() or Catalog.property_variable,
        property_by_agent=_property_by_agent(top["property_by_agent"], properties),
        topics=fleet.topics,
        briefing_topics=briefing_topics,
        briefing_file=files.path(briefing["file"]),
        agents=agents,
        tools=fleet.tools,
        tools_complete=top["tools_complete"].flag(says_what_exists and not fleet.has_unlisted_tools),
        topics_guessed=top["topics_guessed"].flag(False),
        scores=parse_scores(top["scores"]),
        check_names=parse_check_names(top["checks"], check_keys, top["rules"].entries()),
        file=file_name,
        commit=commit,
    )
    return replace(catalog, rules=parse_rules(top["rules"], catalog))


def _check_version(root: Value) -> None:
    """Comes first, because a later version's new keys would otherwise be reported as slips."""
    version = root.entries().get("version")
    if version and version.text() not in (f"{VERSION}", f"{VERSION}.0"):
        raise version.mistake(f"this Oracle reads version {VERSION}, not {version.text()!r}; upgrade it")


def _deductions(section: Value, check_keys: Collection[str]) -> dict[str, int | None]:
    deductions: dict[str, int | None] = {}
    for key, value in section.entries().items():
        text = value.required_text().lower()
        if key not in check_keys:
            raise value.mistake(f"there is no such check; {suggest(key, check_keys)}")
        if not re.fullmatch("off|false|no|[1-9]", text):
            raise value.mistake(f"expected `off`, or the points that it takes, from 1 to 9, not {text!r}")
        deductions[key] = int(text) if text.isdigit() else None
    return deductions


def _properties(section: Value) -> dict[str, Property]:
    """A list of entries with an `id`, or a mapping from id to entry."""
    by_id = section.is_mapping and "id" not in section.entries()
    entries = list(section.entries().items()) if by_id else [(None, item) for item in section.items()]
    properties: dict[str, Property] = {}
    lines: dict[tuple[str, str], int] = {}
    for key, value in entries:
        fields = value.fields("id", "ticker", "name", "channel", "test")
        identity = {"id": key or fields["id"].required_text(), "ticker": fields["ticker"].required_text()}
        for name, text in identity.items():
            if (name, text) in lines:
                raise fields[name].mistake(f"{text!r} is already used on line {lines[name, text]}")
            lines[name, text] = fields[name].line
        properties[identity["id"]] = Property(
            **identity,
            name=fields["name"].text(),
            channel=fields["channel"].text(),
            test=fields["test"].flag(False),
        )
    return properties


def _property_by_agent(section: Value, properties: Mapping[str, Property]) -> dict[str, str]:
    ids = {p.ticker: p.id for p in properties.values()} | {p.id: p.id for p in properties.values()}
    by_agent = {}
    for agent_id, value in section.entries().items():
        named = value.required_text()
        if named not in ids:
            advice = suggest(named, ids) if ids else "list it under `properties`"
            raise value.mistake(f"no property has the id or ticker {named!r}; {advice}")
        by_agent[agent_id] = ids[named]
    return by_agent


def _github(value: Value) -> str | None:
    if (text := value.text()) is None:
        return None
    if match := _GITHUB.fullmatch(text):
        return match[1]
    raise value.mistake("expected owner/name, such as acme/agents")


def _fixes(section: Value, files: Files) -> FixSettings:
    fields, default = section.fields(*_FIX_KEYS), FixSettings()
    return FixSettings(
        branch_prefix=_branch(fields["branch_prefix"]) or default.branch_prefix,
        base_branch=_branch(fields["base_branch"]),
        max_per_day=fields["max_per_day"].count(default.max_per_day, least=0),
        drafter_command=_command(fields["drafter_command"]),
        drafter_env=tuple(_variable(item) for item in fields["drafter_env"].items()),
        drafter_minutes=fields["drafter_minutes"].positive_number(default.drafter_minutes),
        eval_dir=files.path(fields["eval_dir"]) or default.eval_dir,
        model_url=fields["model_url"].text(),
        model_name=fields["model_name"].text(),
        model_key_env=_variable(fields["model_key_env"]) if fields["model_key_env"] else None,
        model_samples=fields["model_samples"].count(default.model_samples, least=1),
        max_requests=fields["max_requests"].count(default.max_requests, least=1),
        replay=fields["replay"].flag(False),
        replay_turns=fields["replay_turns"].count(default.replay_turns, least=1),
    )


def _branch(value: Value) -> str | None:
    text = value.text()
    if text and (bad := _NOT_IN_A_BRANCH.search(text)):
        raise value.mistake(f"git allows no {bad[0]!r} there in a branch's name")
    return text


def _command(value: Value) -> tuple[str, ...]:
    """A list of arguments, or one line that is split as a shell would split it."""
    items = value.items()
    if items != [value]:
        return tuple(item.required_text() for item in items)
    try:
        return tuple(shlex.split(value.required_text()))
    except ValueError as error:
        raise value.mistake(f"{str(error).lower()}; or write the command as a list") from None


def _variable(value: Value) -> str:
    """The value is not repeated, since a mistake here is often the secret itself."""
    name = value.required_text()
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise value.mistake("expected the name of an environment variable, not its value")
    return name
