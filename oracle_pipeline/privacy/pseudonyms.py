"""The ids and labels under which a record is stored and shown. Every record passes here after it is read."""

import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Anchor, Conversation, Message, Speech, with_changes
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.ids import plain_hash, public_id, split_turn_key
from oracle_pipeline.privacy.personal_ids import is_personal_id

_PLAIN_HASH = re.compile(r"\bid_[0-9a-f]{20}\b")
_KEYED_HASH = re.compile(r"id_[0-9a-f]{24}")  # longer, so that it is never hashed twice


def _never_stored(hashed: str) -> str | None:
    return None


@dataclass(frozen=True)
class Pseudonyms:
    """The key is applied to the plain hash, so a process without it can still name a conversation."""

    key: str | None = field(default=None, repr=False)
    # By its plain hash, an id that the store held before it had these rules. It stays as it is.
    earlier: Callable[[str], str | None] = _never_stored

    def of(self, raw: str) -> str:
        """For an id in any of its forms: as the source has it, hashed, or as it is stored."""
        hashed = raw if _KEYED_HASH.fullmatch(raw) else public_id(raw)
        if not _PLAIN_HASH.fullmatch(hashed):
            if _KEYED_HASH.fullmatch(raw) or not is_personal_id(raw):
                return raw
            hashed = plain_hash(raw)
        return self._stored(hashed)

    def of_turn(self, raw: str) -> str:
        named, number = split_turn_key(raw)
        return self.of(named) + number

    def of_property(self, raw: str | None, catalog: Catalog | None) -> str | None:
        """One that the catalog lists is the team's own, even if it comes hashed."""
        listed = catalog.properties if catalog else {}
        if not raw or raw in listed:
            return raw
        shown = self.of(raw)
        is_hashed = shown.startswith("id_")
        return next((one for one in listed if is_hashed and self._stored(plain_hash(one)) == shown), shown)

    def of_path(self, path: str) -> str:
        """A file is often named after the caller."""
        return "/".join(map(self.of, path.encode(errors="replace").decode().split("/")))

    def within(self, text: str) -> str:
        """For text in which a reader has already hashed the ids."""
        return _PLAIN_HASH.sub(lambda found: self._stored(found[0]), text)

    def row(self, row: GradeRow, catalog: Catalog | None) -> GradeRow:
        renamed = replace(
            row,
            conversation_id=self.of(row.conversation_id),
            turn_key=self.of_turn(row.turn_key),
            property_id=self.of_property(row.property_id, catalog),
            anchor=self._anchor(row.anchor),
        )
        return row if renamed == row or self.earlier(plain_hash(row.conversation_id)) else renamed

    def score(self, score: Score) -> Score:
        from oracle_pipeline.privacy.outside import score_label, score_name  # the push door does without

        return replace(
            score,
            conversation_id=score.conversation_id and self.of(score.conversation_id),
            name=score_name(score.name),
            value=score_label(score.value) if isinstance(score.value, str) else score.value,
            turn_key=score.turn_key and self.of_turn(score.turn_key),
        )

    def conversation(self, one: Conversation, catalog: Catalog | None) -> Conversation:
        from oracle_pipeline.privacy import labels  # the push door does without

        if one.origin.file and (file := self.of_path(one.origin.file)) != one.origin.file:
            one = replace(one, origin=replace(one.origin, file=file))
        property_id = self.of_property(one.property_id, catalog)
        if property_id and labels.names_a_caller(property_id, one, catalog):
            property_id = self._stored(plain_hash(property_id))
        renamed = with_changes(
            one,
            id=self.of(one.id),
            messages=tuple(map(self._message, labels.without_personal_tool_names(one, catalog))),
            property_id=property_id,
            scores=tuple(map(self.score, one.scores)),
            channel=one.channel and self.of(one.channel),
            anchor=self._anchor(one.anchor),
        )
        if renamed is one:
            return one
        return replace(one, scores=renamed.scores) if self.earlier(plain_hash(one.id)) else renamed

    def _anchor(self, anchor: Anchor) -> Anchor:
        return replace(anchor, channel=self.within(anchor.channel)) if anchor.channel else anchor

    def _message(self, message: Message) -> Message:
        return (
            replace(message, id=self.of_turn(message.id))
            if isinstance(message, Speech) and message.id
            else message
        )

    def _stored(self, hashed: str) -> str:
        if not self.key:
            return self.earlier(hashed) or hashed
        return "id_" + hmac.new(self.key.strip().encode(), hashed.encode(), "sha256").hexdigest()[:24]
