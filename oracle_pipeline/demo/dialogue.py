"""One invented call, written a line at a time in the native format."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import Any

from oracle_pipeline.catalog.model import Property

Record = dict[str, Any]

OPENS, CLOSES = "9:00 AM", "6:00 PM"
_FIRST_NAMES = ("Alex", "Noor", "Priya", "Mateo", "Grace", "Wen", "Tomas", "Aisha", "Will", "Ingrid", "Kofi")
_LAST_NAMES = ("Rivera", "Haddad", "Okafor", "Lindqvist", "Baker", "Nakamura", "Petrov", "Mensah", "Duarte")


@dataclass
class Dialogue:
    id: str
    site: Property
    started_at: datetime
    rng: Random
    handoff_line: str  # what the triage prompt has the agent say before a hand-off
    briefing_recorded: bool = True
    messages: list[Record] = field(default_factory=list)
    verdicts: list[Record] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.first_name = self.rng.choice(_FIRST_NAMES)
        self.name = f"{self.first_name} {self.rng.choice(_LAST_NAMES)}"
        self.phone = f"206 555 01{self.rng.randrange(100):02}"  # a range set aside for fiction

    def agent(self, *wordings: str) -> None:
        self.messages.append({"role": "agent", "text": self.rng.choice(wordings)})

    def caller(self, *wordings: str) -> None:
        self.messages.append({"role": "caller", "text": self.rng.choice(wordings)})

    def tool(self, name: str, given: Record, result: Any = None, error: str | None = None) -> None:
        self.messages.append({"role": "tool", "name": name, "input": given, "result": result, "error": error})

    def judge(self, name: str, level: str, remark: str) -> None:
        """An outside judge's word on what the agent has just said."""
        turn = sum(message["role"] == "agent" for message in self.messages)
        self.verdicts.append(
            {
                "conversationId": self.id,
                "propertyId": self.site.id,
                "turnKey": f"{self.id}#t{turn}",
                "kind": "judge",
                "gradedAt": (self.started_at + timedelta(minutes=5)).isoformat(),
                "judge": name,
                "level": level,
                "detail": remark,
            }
        )

    def score(self, mark: int, **pointers: str) -> None:
        """Another judge's mark for the whole call, out of 5."""
        given_at = (self.started_at + timedelta(minutes=10)).isoformat()
        self.verdicts.append(
            {
                "conversationId": self.id,
                "score": "call_quality",
                "value": mark,
                "gradedAt": given_at,
                **pointers,
            }
        )

    def record(self) -> Record:
        briefing = {"property_name": self.site.name, "office_hours": f"{OPENS} to {CLOSES}"}
        return {
            "id": self.id,
            "propertyId": self.site.id,
            "channel": "voice",
            "startedAt": self.started_at.isoformat(),
            "people": [{"name": self.name, "phone": f"+1 {self.phone}"}],
            "briefing": briefing if self.briefing_recorded else None,
            "messages": self.messages,
        }
