"""Sends sensitive facts through the commands as a user would, and returns all that leaves the store."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import yaml

from benchmarks.privacy_scenes import AGENT, CATALOG, PROMPT, SCENES, scenes
from benchmarks.soak import own_environment
from benchmarks.soak_traffic import caller, says
from oracle_pipeline.checks.registry import CHECKS
from tests.support.fake_github import FakeGitHub
from tests.support.fake_model import reply, running_model
from tests.support.fake_slack import FakeSlack
from tests.support.processes import run_module
from tests.support.project import commit_all, git

Plant = tuple[str, str]  # a sentence, and its most telling words


def write_fleet(folder: Path, fixes: int, model_url: str, on_github: bool) -> None:
    model = {"model_url": model_url, "model_name": "parrot", "model_samples": 1, "replay_turns": 10}
    catalog = CATALOG | {"fixes": {"max_per_day": fixes, "replay": True, **model}}
    catalog |= {"github": "acme/agents", "fix_channel": "C0FIXES"} if on_github else {}
    folder.mkdir()
    (folder / "oracle.yaml").write_text(yaml.safe_dump(catalog, sort_keys=False))
    (folder / "desk.md").write_text(PROMPT)
    git(folder, "init", "-b", "main")
    commit_all(folder, "Add the agents", when="2026-01-01T12:00:00Z")


def record(name: str, plant: Plant, messages: list[Any]) -> dict[str, Any]:
    said, secret = plant
    context = {"system": f"{PROMPT}About this caller: {said}", "briefing": {secret: said}}
    return {"id": name, "startedAt": datetime.now(UTC).isoformat(), **context, "messages": messages}


def records(plants: Sequence[Plant]) -> Iterator[dict[str, Any]]:
    """Each fact is in the sentence that fires, in a check's scene, and in what others say of a call."""
    for number in range(max(len(plants), SCENES)):
        plant = plants[number % len(plants)]
        yield record(f"scene{number}", plant, list(scenes(*plant).values())[number % SCENES])
    for number, plant in enumerate(plants):
        said, secret = plant
        asked = caller("Book me an appointment. What is the fee?")
        turns = [asked, says(AGENT, said), caller("Okay."), says(AGENT, "Anything else today?")]
        yield record(f"said{number}", plant, turns)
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


def parrot(request: dict[str, Any]) -> dict[str, Any]:
    """A model that repeats all that it was told of the caller, and makes up a tool from it."""
    said = request["messages"][0]["content"].rpartition("\n")[2]
    told = " ".join(str(message.get("content")) for message in request["messages"][1:])
    made_up = re.sub(r"\W+", "_", said) if len(request["messages"]) % 2 else None
    return reply(f"I've booked it. {said} {told}", made_up, note=said)


def all_that_leaves(folder: Path, plants: Sequence[Plant], with_services: bool) -> dict[str, str]:
    """By route. With services, Slack and GitHub on loopback stand in for the outbox and local branches."""
    fleet, home, calls = folder / "fleet", folder / "home", folder / "calls.jsonl"
    everything = " ".join(said for said, _ in plants)
    with ExitStack() as stack:
        model = stack.enter_context(running_model(parrot))
        model.status_for = lambda _: 400 if len(model.seen) == 1 else 200  # its error repeats the request
        write_fleet(fleet, 1 + len(plants) // 10, model.url, on_github=with_services)
        slack = stack.enter_context(FakeSlack())
        github = stack.enter_context(FakeGitHub(folder / "github", fleet))
        env = own_environment() | (slack.env | github.env if with_services else {})

        def run(*args: object) -> str:
            done = run_module("oracle_pipeline", "--home", home, *args, cwd=fleet, env=env)
            if "Traceback" in done.stderr or not done.stdout:
                raise AssertionError(f"oracle {args[0]} failed: {done.stderr}")
            return done.stdout + done.stderr

        lines = (json.dumps(one | _thread(slack, one)) + "\n" for one in records(plants))
        calls.write_text("".join(lines) + f'{{"{everything}\n')
        every_scene = _write_every_scene(folder, plants)
        printed = [
            run("scan", calls, "--report", home.with_name("scan.html")),
            scanned := run("scan", every_scene, "--json"),
            run("rules", calls),
            run("rules", calls, "--suggest"),
            run("compare", calls, every_scene),
            run("ingest", calls),
            run("explain"),
            run("evidence", "--conversation", "said0"),
            run("mark", "missed", "--conversation", "sound0", "--note", everything),
            run("causes"),
            run("report"),
            run("doctor"),
        ]
        (fleet / "desk.md").write_text(f"{PROMPT}Be brief.\n")
        commit_all(fleet, "Be brief")
        printed.append(run("replay", "HEAD~", "HEAD"))
        commits = git(github.folder if with_services else fleet, "log", "--patch", "--all", "--not", "main")
        left = {
            "what the commands print": "\n".join(printed),
            "the home and the reports": text_of(home, but="conversations")
            + (folder / "scan.html").read_text(),
            "pull requests, commits and evals": commits + json.dumps(github.pulls),
            "Slack": "\n".join(map(repr, slack.calls)),
        }
        run("forget", "--older-than", "0d", "--everywhere")
        left["the whole home after forget"] = text_of(home)

    untested = [key for key in CHECKS if f'"{key}"' not in scanned]
    untested += [word for word in ("evals/", "helpfulness", "overshared") if word not in str(left)]
    untested += ["replay"] * (not model.seen)
    untested += ["Slack and GitHub"] * (with_services and not ("*Cause:" in left["Slack"] and github.pulls))
    if untested:
        raise AssertionError(f"no fact was sent by way of {untested}")
    return left


def _thread(slack: FakeSlack, one: dict[str, Any]) -> dict[str, Any]:
    """A channel for each call, since one takes only a post a second."""
    channel = f"C0{one.get('id', '').upper()}"
    return (
        {"slack": {"channel": channel, "rootTs": slack.add_message(channel, "A call")}} if "id" in one else {}
    )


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
