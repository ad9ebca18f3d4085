"""The public conversations, each read and scanned when a part of the benchmark first asks for it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracle_pipeline.adapters.files.reading import Defaults, read_file, read_tools
from oracle_pipeline.model.conversation import Conversation, ToolCall, ToolSpec
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.workflows.scan import scan_conversation

_LABELLED_EVA = ["eva/faithfulness.jsonl", "eva/progression.jsonl"]
TUNED = {
    "sgd-homes": ["sgd-homes/conversations.jsonl"],
    "eva": _LABELLED_EVA,
    "tau-bench": ["tau-bench/gpt-4o-airline.json"],
    "tau2-bench": ["tau2-bench/gpt-4.1-retail.json", "tau2-bench/gpt-4.1-telecom.json"],
    "tau2-models": [
        f"tau2-models/{name}.jsonl" for name in ("gptoss-airline", "opus46-airline", "sft-telecom")
    ],
}
HELD_OUT = {
    "held-out eva": _LABELLED_EVA,
    "held-out agents": [f"tau2-models/{name}.jsonl" for name in ("whissle-airline", "orchestra-retail")],
}
# The faithfulness calls again, without tool schemas or the date. They are in no total.
_BARE_EVA = dict.fromkeys(("bare eva", "held-out bare eva"), ("eva/conversations.jsonl",))

Line = dict[str, Any]
Row = tuple[str, str]
Scanned = list[tuple[Conversation, list[Line]]]


class Sets:
    def __init__(self, data: Path, with_held_out: bool) -> None:
        self.data = data
        self.with_held_out = with_held_out
        self.groups = {"tuned": list(TUNED)} | ({"held out": list(HELD_OUT)} if with_held_out else {})
        self._scanned: dict[str, Scanned] = {}

    def __getitem__(self, name: str) -> Scanned:
        is_held_out = name.startswith("held-out")
        if is_held_out and not self.with_held_out:
            raise KeyError(name)
        if name not in self._scanned:
            tools = (
                read_tools(self.data / "tau-bench" / "tools-airline.json") if name == "tau-bench" else None
            )
            self._scanned[name] = [
                (one, scan_conversation(one, None))
                for file in {**TUNED, **HELD_OUT, **_BARE_EVA}[name]
                for one in _with_tools(read_file(self.data / file, Defaults(tools=tools)))
                if "eva" not in name or is_held_out_eva(one.id) == is_held_out
            ]
        return self._scanned[name]

    def halves(self, name: str) -> dict[str, Scanned]:
        """A set of eva's by group."""
        return {group: self[name if group == "tuned" else f"held-out {name}"] for group in self.groups}


def is_held_out_eva(call: str) -> bool:
    return call.startswith("eva-") and int(call.rpartition("-")[2]) % 3 == 0


def _with_tools(records: Iterable[object]) -> list[Conversation]:
    """A tool cannot be removed from a list that a file lacks, so such a file gets the tools that it uses."""
    conversations = [one for one in records if isinstance(one, Conversation)]
    calls = (m for one in conversations for m in one.messages if isinstance(m, ToolCall) and not m.by_caller)
    used = tuple(ToolSpec(name) for name in sorted({call.name for call in calls}))
    return [replace(one, tools=one.tools or used) for one in conversations]


def low(scanned: Scanned) -> list[Line]:
    return [line for _, lines in scanned for line in lines if line["grade"] < LOW_GRADE]


def has_cause(line: Line, check: str, bucket: str | None) -> bool:
    return line.get("bucket") == bucket and any(finding["key"] == check for finding in line["findings"])


def share(part: int, whole: int, is_met: Callable[[float], bool] | None = None) -> str:
    verdict = "" if is_met is None else "  met" if whole and is_met(part / whole) else "  MISSED"
    return f"{part} of {whole} ({part / max(whole, 1):.1%}){verdict}"
