"""Changes a prompt's words inside whatever file holds them, and checks that the file is still what it was."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import PurePosixPath

import yaml

from oracle_pipeline.analysis.prompts.prose import SOURCE_LANGUAGES, tokens_of
from oracle_pipeline.model.errors import OracleError

_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": ast.parse,
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": yaml.compose,
    ".yml": yaml.compose,
}
# Code whose strings cannot be found. A rule added to it as if it were prose would break it.
_OTHER_CODE = (".c", ".cpp", ".dart", ".ex", ".exs", ".lua", ".scala", ".sh", ".sql", ".tf", ".vue")
_LIST_ITEM = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<number>\d+)(?P<letter>[a-y])?(?P<stop>[.)])|(?P<bullet>[-*+•]))[ \t]"
)
_CLOSING = re.compile(r"""(?:"{3}|'{3}|["'`])#?\Z""")
_ADDED = re.compile(r"[\s+\\]*|\s*\+\s*[\w.()\[\]]+\s*\+\s*")
_LISTED = re.compile(r"[\s+,]*")
_ENDS_AN_INSTRUCTION = re.compile(
    r"""[.!?]["”')]?(?=(?:[ \t\r]*\n){2}|[ \t\r]*\n[ \t]*(?:\d+[a-y]?[.)]|[-*+•])[ \t])"""
)
_ENDS_A_KEY = re.compile(r"[:=]")


class CannotEdit(OracleError):
    """The built-in drafter knows no safe way to make this change."""


def replace_words(text: str, name: str, start: int, end: int, words: str) -> str:
    """`words` holds no quote, brace or backslash, so it needs no escaping in any language."""
    edited = text[:start] + words + text[end:]
    if language := SOURCE_LANGUAGES.get(_suffix(name)):
        before, after = _string_mask(text, language), _string_mask(edited, language)
        if after != before[:start] + [True] * len(words) + before[end:]:
            raise CannotEdit(f"the change would reach beyond the prompt's text in {name}")
    if not still_parses(text, edited, name):
        raise CannotEdit(f"the change would leave {name} invalid")
    return edited


def still_parses(text: str, edited: str, name: str) -> bool:
    """For the languages that Python can parse. A file that never parsed is not held to it."""
    return _parses(edited, name) or not _parses(text, name)


def ways_to_add(text: str, name: str, rule: str, agent: str, near_line: int | None = None) -> Iterator[str]:
    """The text with the rule at the end of the prompt, and then with it at each place further up."""
    start, end, multiline = _prompt_span(text, name, agent, near_line)
    body = text[start:end].rstrip()

    def added(at: int, words: str) -> str:
        words = words.replace("\n", "\r\n" if "\r\n" in text else "\n")
        return replace_words(text, name, start + at, start + at, words)

    if not multiline:
        yield added(len(body), rule if body.endswith("\\n") else f" {rule}")
        return
    for at in (len(body), *breaks_in(body)):
        try:
            yield added(at, as_next_line(body[:at], rule, body[at:]))
        except CannotEdit:
            if at == len(body):
                raise


def breaks_in(body: str) -> Iterator[int]:
    """Ends of paragraphs and list items, last first. None is in a placeholder, an example or a sub-list."""
    for found in reversed(list(_ENDS_AN_INSTRUCTION.finditer(body))):
        before, after = body[: found.end()], body[found.end() :]
        enclosed = before.count("{") > before.count("}") or before.count("```") % 2
        if not enclosed and _indent(_first_line(after)) <= _indent(_first_line(body)):
            yield found.end()


def as_next_line(body: str, rule: str, rest: str) -> str:
    """As the next item where the body ends in a list, else as a paragraph of its own."""
    lines = re.split(r"\n[ \t\r]*\n", body)[-1].splitlines() or [""]
    items = [item for line in lines if (item := _LIST_ITEM.match(line))]
    if items and (_LIST_ITEM.match(lines[-1]) or _indent(lines[-1]) > items[-1]["indent"]):
        last = min(reversed(items), key=lambda item: len(item["indent"]))
        return f"\n{last['indent']}{_marker_after(last, rest)} {rule}"
    return f"\n\n{_indent(lines[-1])}{rule}" if body else rule


def _marker_after(item: re.Match[str], rest: str) -> str:
    """Within a numbered list it is "4a.", so that no later line has to change."""
    if item["bullet"]:
        return item["bullet"]
    following = _LIST_ITEM.match(_first_line(rest))
    if not (following and following["number"]):
        return f"{int(item['number']) + 1}{item['stop']}"
    letter = chr(ord(item["letter"]) + 1) if item["letter"] else "a"
    return f"{item['number']}{letter}{item['stop']}"


def holds_several(text: str, name: str) -> bool:
    """Whether a file of code or data has more than one text that could be a prompt."""
    return sum(len(text[start:end].split()) > 3 for start, end in _texts_in(text, name) or ()) > 1


def _texts_in(text: str, name: str) -> list[tuple[int, int]] | None:
    """None for prose, which is all text."""
    suffix = _suffix(name)
    if suffix in SOURCE_LANGUAGES:
        return list(_literal_groups(text, SOURCE_LANGUAGES[suffix]))
    if suffix in (".yaml", ".yml"):
        return list(_scalars(text, name))
    return [] if suffix in _OTHER_CODE else None


def _prompt_span(text: str, name: str, agent: str, near_line: int | None) -> tuple[int, int, bool]:
    """Where the prompt's last piece of text starts and ends, and whether it can hold a line break."""
    suffix, spans = _suffix(name), _texts_in(text, name)
    if spans is None:
        return 0, len(text), True
    if not spans:
        raise CannotEdit(f"{name} holds no text that reads as a prompt")
    longest = max(end - start for start, end in spans)

    def rank(span: tuple[int, int]) -> tuple[bool, bool, int]:
        """One file can hold several agents' prompts."""
        start, end = span
        holds_line = text.count("\n", 0, start) < (near_line or 0) <= text.count("\n", 0, end) + 1
        label = "".join(text[:start].rstrip().splitlines()[-1:]).lower()
        is_named = _letters(agent) in _letters(label)
        return holds_line and end - start > longest / 4, is_named and end - start > longest / 4, end - start

    start, end = max(spans, key=rank)
    if suffix not in SOURCE_LANGUAGES and text[start] not in "\"'":
        block = text[start] in "|>"
        return (text.index("\n", start) if block else start), end, block
    closing = _CLOSING.search(text, start + 1, end)
    if closing is None:
        raise CannotEdit(f"the end of the prompt's text in {name} is not a plain closing quote")
    return start, closing.start(), closing[0] in ("`", '"""', "'''")


def _literal_groups(text: str, language: str) -> Iterator[tuple[int, int]]:
    """String literals, with those that are added or listed together as one."""
    mask, at, group = _string_mask(text, language), 0, None
    for is_text, run in groupby(mask[: len(text)]):
        start, at = at, at + len(list(run))
        if not is_text or _ENDS_A_KEY.match(text, at):
            continue
        # Between a call's arguments, a comma joins nothing.
        in_list = group and text[: group[0]].rstrip().endswith("[")
        if group and (_LISTED if in_list else _ADDED).fullmatch(text, group[1], start):
            group = (group[0], at)
            continue
        if group:
            yield group
        group = (start, at)
    if group:
        yield group


def _string_mask(text: str, language: str) -> list[bool]:
    """For each character, whether it is inside a string literal. Placeholders count; docstrings do not."""
    mask: list[bool] = []
    depth, code = 0, ""
    for _, kind, piece in tokens_of(text + "\nend", language):
        if "Interpol" in kind:
            depth += piece.count("{") - piece.count("}")
        is_docstring = "Doc" in kind and not code.endswith(tuple("(=,+[\\"))
        is_text = depth > 0 or ("String" in kind and "Regex" not in kind and not is_docstring)
        if not is_text and "Comment" not in kind:
            code = piece.strip() or code
        mask += [is_text] * len(piece)
    return mask


def _scalars(text: str, name: str) -> Iterator[tuple[int, int]]:
    try:
        tokens = list(yaml.scan(text))
    except yaml.YAMLError:
        raise CannotEdit(f"{name} is not valid YAML") from None
    return ((t.start_mark.index, t.end_mark.index) for t in tokens if isinstance(t, yaml.ScalarToken))


def _parses(text: str, name: str) -> bool:
    try:
        _PARSERS.get(_suffix(name), str)(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, yaml.YAMLError):
        return False
    return True


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _first_line(text: str) -> str:
    """The first that has words in it, less the quotes that open a source file's string."""
    return next((line for line in text.splitlines() if re.search(r"\w\w\w", line)), "")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
