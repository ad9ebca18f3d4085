"""Changes one agent's prompt where its source code writes it, and no other agent's."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.named import Named, places_of
from oracle_pipeline.catalog.code.rendering import Fragment, text_of
from oracle_pipeline.catalog.model import Catalog, Prompt
from oracle_pipeline.workflows.fixes.drafters.checkout import Checkout, Splice, at_end, line_before, line_end
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, as_next_line, breaks_in

LINE_LENGTH = 88

_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)*]*(?=\s|$)""")
_INTRODUCES = re.compile(r"(?:[:,][*\s]*|^\s*#.*|<\w+>|\*\*)$")  # a line that leads in to the next


@dataclass(frozen=True)
class SourcePrompt:
    checkout: Checkout
    catalog: Catalog
    prompt: Prompt

    @cached_property
    def _named(self) -> Named:
        return self._find(self.prompt)

    @cached_property
    def _fragments(self) -> list[tuple[int, Fragment]]:
        """Each with its offset in the text."""
        fragments = self._named.fragments()
        return list(zip(accumulate((len(f.words) for f in fragments), initial=0), fragments, strict=False))

    @cached_property
    def text(self) -> str:
        return text_of([fragment for _, fragment in self._fragments])

    @property
    def own_files(self) -> list[str]:
        return list(dict.fromkeys(f.at.module.file for _, f in self._fragments if f.at and self._is_own(f)))

    @cached_property
    def others(self) -> list[str]:
        """The prompts of all other agents, in the catalog or not."""
        return [text_of(fragments) for fragments in self._others]

    def replaced(self, start: int, end: int, words: str) -> "SourcePrompt":
        first, last = self._fragment_at(start), self._fragment_at(end - 1)
        if not all(self._is_own(fragment) for _, fragment in (first, last)):
            file = (first[1].at or self._named.value.expr.at).module.file
            raise CannotEdit(f"the line is scripted in text that other agents share, in {file}")
        opens, closes = _source_of(*first, start), _source_of(*last, end - 1)
        if opens.module is not closes.module or opens.start >= closes.end:
            raise CannotEdit("the scripted line is put together from several places")
        splice = (s.Span(opens.module, opens.start, closes.end), _escaped(words, first[1].literal))
        return self._checked(splice, self.text[:start] + words + self.text[end:])

    def ways_to_add(self, rule: str) -> Iterator["SourcePrompt"]:
        """At the end of the agent's own text, then further up; with none, after what it is given."""
        if re.search("[{}]", rule) or ("%" in rule and re.search("%[(sd]", self.text)):
            raise CannotEdit("the rule holds a mark that the code may take for a placeholder")
        own = [at + len(f.words.rstrip()) for at, f in self._fragments if self._takes_a_rule(f)]
        places = [own[-1], *breaks_in(self.text[: own[-1]]), *self._breaks_below(own[-1])] if own else []
        if own and _is_mid_thought(self.text, own[-1]):
            sentences = [end.end() for end in _SENTENCE_END.finditer(self.text, 0, own[-1])]
            places = [*self._resumptions_below(own[-1]), *places, *sentences[-1:]]
        found = False
        for at in dict.fromkeys(places):
            with suppress(CannotEdit):
                way, found = self._added(at, rule), True
                yield way
        if not found:
            yield self._appended(rule)

    def _breaks_below(self, end: int) -> list[int]:
        """A string's later lines are often indented with the code, and its first is not."""
        literal = self._fragment_at(end - 1)[1].literal
        start = self.text.find("\n", next(at for at, f in self._fragments if f.literal is literal), end)
        return [start + at for at in breaks_in(self.text[start:end])] if literal and start >= 0 else []

    def _resumptions_below(self, end: int) -> list[int]:
        """Where the agent's own string goes on, if only with a line end, after text that it takes in."""
        pairs = pairwise(self._fragments)
        return [at for (_, a), (at, b) in pairs if at > end and self._is_own(b) and not self._is_own(a)]

    def _place_of(self, at: int) -> tuple[s.Span, s.Text | None]:
        offset, before = self._fragment_at(at - 1)
        if self._takes_a_rule(before):
            return at_end(_source_of(offset, before, at - 1)), before.literal
        after = dict(self._fragments).get(at)
        if after and after.at and after.is_certain and after.words.isspace() and self._is_own(after):
            return s.Span(after.at.module, after.at.start, after.at.start), after.literal
        raise CannotEdit("the rule would land in text that is not always this agent's")

    def _added(self, at: int, rule: str) -> "SourcePrompt":
        if _is_mid_thought(self.text, at):
            raise CannotEdit("the rule would land inside a sentence")
        body, rest, (place, literal) = self.text[:at], self.text[at:], self._place_of(at)
        words = as_next_line(body, rule, rest)
        if literal and not _spans_lines(literal):
            runs_on = "\n" not in self.text.strip() and _ends_a_sentence(body)
            if runs_on or "r" in literal.opening.lower():
                words = f" {rule}"
            for splice in _as_next_strings(place, literal, words):
                with suppress(CannotEdit):
                    return self._checked(splice, body + words + rest)
        return self._checked((place, _escaped(words, literal)), body + words + rest)

    def _appended(self, rule: str) -> "SourcePrompt":
        given = self._named.agent.instructions if self._named.agent else None
        project = self.checkout.agents.project
        is_text = given and isinstance(project.resolve(given).expr, s.Text | s.Sum)
        if given and is_text and isinstance(given.expr, s.Name | s.Member | s.Call | s.Sum | s.Text):
            with suppress(CannotEdit):
                words = _escaped(f"\n\n{rule}", s.Text(given.expr.at, '"', []))
                return self._checked((at_end(given.expr.at), f' + "{words}"'), f"{self.text} {rule}")
        raise CannotEdit(
            f"{self.prompt.file}::{self.prompt.name} has no text that this agent always gets "
            "and no other shares"
        )

    def _checked(self, splice: Splice, wanted: str) -> "SourcePrompt":
        after = replace(self, checkout=self.checkout.spliced(splice))
        if after.text.split() != wanted.split() or after.others != self.others:
            raise CannotEdit(f"the change would reach beyond this agent's prompt in {splice[0].module.file}")
        return after

    @cached_property
    def _others(self) -> list[list[Fragment]]:
        agents, own = self.checkout.agents, places_of(self._named.fragments())
        prompts = [
            agent.prompt for agent in self.catalog.agents.values() if agent.prompt and agent.prompt.name
        ]
        others = [self._find(prompt).fragments() for prompt in prompts if prompt != self.prompt]
        in_code = [agent for agent in agents.everywhere() if agent is not self._named.agent]
        if self._named.agent is None:
            # A text's users in the code are the catalog's agents that name it, unless there are more of them.
            users = [agent for agent in in_code if own <= places_of(agents.prompt_of(agent))]
            if len(users) <= prompts.count(self.prompt):
                in_code = [agent for agent in in_code if agent not in users]
        return others + [agents.prompt_of(agent) for agent in in_code]

    @cached_property
    def _shared(self) -> set[tuple[str, int]]:
        return {place for fragments in self._others for place in places_of(fragments)}

    def _is_own(self, fragment: Fragment) -> bool:
        return fragment.at is not None and self._shared.isdisjoint(places_of([fragment]))

    def _takes_a_rule(self, fragment: Fragment) -> bool:
        return self._is_own(fragment) and fragment.is_certain and bool(fragment.words.strip())

    def _fragment_at(self, offset: int) -> tuple[int, Fragment]:
        return next((at, f) for at, f in self._fragments if at <= offset < at + len(f.words))

    def _find(self, prompt: Prompt) -> Named:
        return self.checkout.find(prompt.file or "", prompt.name or "")


def _ends_a_sentence(text: str) -> bool:
    return any(end.end() == len(text) for end in _SENTENCE_END.finditer(text, max(0, len(text) - 8)))


def _is_mid_thought(text: str, at: int) -> bool:
    """Whether what follows belongs to what goes before, as a menu does to "Our menu is:"."""
    line, rest = text[:at].rpartition("\n")[2], text[at:]
    if same_line := rest.partition("\n")[0].strip():
        return same_line[0].islower() or not _ends_a_sentence(line)
    return bool(rest.strip() and not _ends_a_sentence(line) and _INTRODUCES.search(line))


def _as_next_strings(place: s.Span, literal: s.Text, words: str) -> Iterator[Splice]:
    """A prompt that is written one string to a line gets further lines, joined as its own are."""
    indent, text, end = line_before(literal.at), literal.at.module.text, line_end(literal.at)
    after = text[place.end : literal.at.end - 1]
    if indent.strip() or after.replace("\\n", "").strip():
        return
    plain = replace(literal, opening=literal.opening[-1])
    quote, width = plain.opening, max(LINE_LENGTH - len(indent) - 5, 20)
    rest = _escaped(words, plain).removeprefix(after) + after
    lines = textwrap.wrap(rest, width, break_long_words=False, break_on_hyphens=False)
    lines = [*(f"{line} " for line in lines[:-1]), lines[-1] + " " * rest.endswith(" ")]
    strings = [f"\n{indent}{quote}{line}{quote}" for line in lines]
    follows, precedes = text[literal.at.end : end.end].strip()[:1], text[: literal.at.start].rstrip()[-1:]
    is_closed = text[end.end :].lstrip().startswith((")", '"', "'", 'f"', "f'"))
    if literal.at.module.is_python and is_closed and follows in ("", "#"):
        yield end, "".join(strings)
    elif "+" in (follows, precedes) and not text[literal.at.end :].lstrip().startswith((".", "%")):
        plus = "" if literal.at.module.is_python and precedes in "\"'" else " +"
        yield at_end(literal.at), "".join(plus + string for string in strings)
    elif follows == "," and precedes in "[,":
        yield end, f"\n{indent}{quote}{_escaped(words.strip(), plain)}{quote},"


def _source_of(start: int, fragment: Fragment, offset: int) -> s.Span:
    """Where one character is written: for an escape or a placeholder, all of that."""
    at = fragment.at
    if at is None:
        raise CannotEdit("the words are not written in the repository")
    if at.source != fragment.words or fragment.is_placeholder:
        return at
    return s.Span(at.module, at.start + offset - start, at.start + offset - start + 1)


def _spans_lines(literal: s.Text) -> bool:
    return literal.opening.endswith(('"""', "'''", "`"))


def _escaped(words: str, literal: s.Text | None) -> str:
    if literal is None:
        return words
    quote = literal.opening[-1]
    if "r" not in literal.opening.lower():
        words = words.replace("\\", "\\\\")
    if "f" in literal.opening.lower():
        words = words.replace("{", "{{").replace("}", "}}")
    if quote == "`" or not _spans_lines(literal) or words.endswith(quote):
        words = words.replace(quote, f"\\{quote}")
    return words if _spans_lines(literal) else words.replace("\n", "\\n")
