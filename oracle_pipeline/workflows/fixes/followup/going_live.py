"""When a merged change reached callers, by what their calls recorded."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.storage.ledger.fixes import Fix, LiveBy
from oracle_pipeline.storage.ledger.readings import Reading
from oracle_pipeline.workflows.fixes.claims.lineage import CHANGE_THE_AGENT, kind_of

# A recorded prompt has its placeholders filled in, so only the words between them can be looked for.
_BREAK = re.compile(r"\$?\{+[^{}]*\}+|[\n.!?:]")
_FEWEST_WORDS = 3


@dataclass(frozen=True, slots=True)
class PromptChange:
    added: tuple[str, ...]
    removed: tuple[str, ...]
    kept: tuple[str, ...]
    stands: bool = True  # the pinned prompt still has it

    @classmethod
    def between(cls, old: str, new: str) -> "PromptChange":
        old_words, new_words = _words(old), _words(new)
        return cls(
            added=tuple(part for part in _parts(new) if part not in old_words),
            removed=tuple(part for part in _parts(old) if part not in new_words),
            kept=tuple(part for part in _parts(old) if part in new_words),
        )

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def shows_in(self, prompt: str | None) -> bool | None:
        """None for no prompt, and for one that is neither version, such as another agent's."""
        words, old = _words(prompt or ""), self.kept + self.removed
        if self.added and all(part in words for part in self.added):
            return True
        if 2 * sum(part in words for part in old) <= len(self.kept):
            return None
        return not self.added and not any(part in words for part in self.removed)


def prompt_change(pinned: Pinned, fix: Fix, speaker: str | None) -> PromptChange | None:
    """What the fix did to its agent's prompt as it was merged, with any edits of the reviewer."""
    landing = pinned.history(fix.merged_at).commit
    if kind_of(fix) not in ("prompt", "new tool") or not (landing and fix.base_commit):
        return None
    base, parent, merged = (
        _text(pinned.at(ref), speaker) for ref in (fix.base_commit, f"{landing}^", landing)
    )
    if not (base and merged and (since_drafted := PromptChange.between(base, merged))):
        return None
    change = PromptChange.between(parent or base, merged) or since_drafted
    return replace(change, stands=bool(change.shows_in(_text(pinned.catalog, speaker))))


def with_going_live(
    fix: Fix, change: PromptChange | None, began: Mapping[str, datetime], readings: Iterable[Reading]
) -> Fix:
    """The fix as these calls show it. What a person has said stands."""
    if fix.live_by == "mark" or fix.merged_at is None:
        return fix
    later, old_versions = [], set()
    for reading in readings:
        if began[reading.conversation_id] > fix.merged_at:
            later.append(reading)
        elif reading.agent_version:
            old_versions.add(reading.agent_version)
    signs: dict[LiveBy, dict[str, bool]] = {"prompt": {}, "version": {}}
    for reading in later:
        # Once the change is taken out of the repository, calls without it are not waiting for it.
        if reading.has_change or (reading.has_change is False and change and change.stands):
            signs["prompt"][reading.conversation_id] = reading.has_change
        if reading.agent_version and old_versions and kind_of(fix) in CHANGE_THE_AGENT:
            signs["version"][reading.conversation_id] = reading.agent_version not in old_versions
    for live_by, calls in signs.items():
        if calls:
            live_at = min((began[call] for call, is_new in calls.items() if is_new), default=None)
            behind = [
                call for call, is_new in calls.items() if not is_new and live_at and began[call] >= live_at
            ]
            return replace(fix, live_by=live_by, live_at=live_at, not_live_in=sorted(behind))
    return replace(fix, live_by="merge", live_at=None, not_live_in=None)


def _text(catalog: Catalog | None, speaker: str | None) -> str | None:
    agent = catalog.agents.get(speaker or "") if catalog else None
    return prose_of(agent.prompt).text if agent and agent.prompt else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _parts(text: str) -> list[str]:
    parts = dict.fromkeys(map(_words, _BREAK.split(text)))
    # A script without spaces has one long word to a clause.
    return [part for part in parts if part.count(" ") + 1 >= _FEWEST_WORDS or not part.isascii()]
