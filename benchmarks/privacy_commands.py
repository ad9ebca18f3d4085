"""Sends sensitive facts through the commands as a user would, and returns all that leaves the store."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import yaml

from benchmarks.privacy_scenes import AGENT, CATALOG, PROMPT, scenes
from benchmarks.soak import own_environment
from benchmarks.soak_traffic import caller, says
from oracle_pipeline.checks.registry import CHECKS
from tests.support.project import commit_all, git

Plant = tuple[str, str]  # a sentence, and its most telling words


def write_fleet(folder: Path, fixes: int) -> None:
    catalog = CATALOG | {"fixes": {"max_per_day": fixes}}
    (folder / "oracle.yaml").write_text(yaml.safe_dump(catalog, sort_keys=False))
    (folder / "desk.md").write_text(PROMPT)


def record(name: str, plant: Plant, messages: list[Any]) -> dict[str, Any]:
    said, secret = plant
    context = {"system": f"{PROMPT}About this caller: {said}", "briefing": {secret: said}}
    return {"id": name, "startedAt": datetime.now(UTC).isoformat(), **context, "messages": messages}


def records(plants: Sequence[Plant]) -> Iterator[dict[str, Any]]:
    """Each fact is in the sentence that fires, in one check's scene, and in what others say of a call."""
    for number, plant in enumerate(plants):
        said, secret = plant
        asked = caller("Book me an appointment. What is the fee?")
        turns = [asked, says(AGENT, said), caller("Okay."), says(AGENT, "Anything else today?")]
        yield record(f"said{number}", plant, turns)
        every = list(scenes(*plant).values())
        yield record(f"scene{number}", plant, every[number % len(every)])
        yield record(f"sound{number}", plant, [caller(said), says(AGENT, f"I hear you about the {secret}.")])
        pointers = {"quote": said, "rule": said, "comment": said, "reason": said}
        for call in (f"said{number}", f"sound{number}"):
            row = {"conversationId": call, "gradedAt": datetime.now(UTC).isoformat()}
            yield row | pointers | {"score": "helpfulness", "value": "fail"}
            yield row | {
                "turn": 1,
                "grade": 4,
                "findings": [{"key": "overshared", "subject": said, **pointers}],
            }
        yield row | {"score": "summary", "value": said}  # refused, as free text
        yield {"id": f"refused{number}", "startedAt": said, "messages": [{"role": said, "text": said}]}


def all_that_leaves(folder: Path, plants: Sequence[Plant]) -> dict[str, str]:
    """By route. The last is the whole home, the store of conversations too, after all is forgotten."""
    fleet, home, calls = folder / "fleet", folder / "home", folder / "calls.jsonl"
    fleet.mkdir()
    write_fleet(fleet, fixes=1 + len(plants) // 10)
    git(fleet, "init", "-b", "main")
    commit_all(fleet, "Add the agents", when="2026-01-01T12:00:00Z")
    everything = " ".join(said for said, _ in plants)
    calls.write_text("".join(f"{json.dumps(one)}\n" for one in records(plants)) + f'{{"{everything}\n')

    def run(*args: object) -> str:
        command = [sys.executable, "-m", "oracle_pipeline", "--home", str(home), *map(str, args)]
        done = subprocess.run(command, cwd=fleet, env=own_environment(), capture_output=True, text=True)
        if "Traceback" in done.stderr or not done.stdout:
            raise AssertionError(f"oracle {args[0]} failed: {done.stderr}")
        return done.stdout + done.stderr

    printed = [
        run("scan", calls, "--json"),
        scanned := run("scan", _write_every_scene(folder, plants), "--json"),
        run("rules", calls, "--suggest"),
        run("ingest", calls),
        run("explain"),
        run("mark", "missed", "--conversation", "sound0", "--note", everything),
        run("causes"),
        run("report"),
    ]
    commits = git(fleet, "log", "--patch", "--all", "--not", "main")
    kept = text_of(home, but="conversations")
    untested = [key for key in CHECKS if f'"{key}"' not in scanned]
    untested += [word for word in ("evals/", "helpfulness", "overshared") if word not in commits + kept]
    if untested:
        raise AssertionError(f"no fact was sent by way of {untested}")
    run("forget", "--older-than", "0d", "--everywhere")
    return {
        "what the commands print": "\n".join(printed),
        "the home and the report": kept,
        "pull requests and commits": commits,
        "all that is left after forget": text_of(home),
    }


def _write_every_scene(folder: Path, plants: Sequence[Plant]) -> Path:
    every = ((plant, messages) for plant in plants for messages in scenes(*plant).values())
    lines = (json.dumps(record(f"call{number}", *scene)) + "\n" for number, scene in enumerate(every))
    (folder / "scenes.jsonl").write_text("".join(lines))
    return folder / "scenes.jsonl"


def text_of(home: Path, but: str = "") -> str:
    files = [path for path in home.rglob("*") if path.is_file() and path.relative_to(home).parts[0] != but]
    return "\n".join(
        str(pq.ParquetFile(path).read().to_pylist())
        if path.suffix == ".parquet"
        # In a database, only runs of text: two stray bytes can spell anything.
        else " ".join(re.findall(r"[ -~]{12,}", path.read_text("latin-1")))
        for path in files
    )
