"""The example fleet, taken through the steps of `oracle explain` that concern fixes."""

from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest
from typer.testing import CliRunner

from oracle_pipeline.adapters import github as github_service
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.storage.ledger.fixes import find_fixes
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.fixes.pull_request import github_host
from tests.support.fake_github import TOKEN, FakeGitHub
from tests.support.fleet import Fleet, flagged_call
from tests.support.project import git

SIG = "0ebc2172a746d692"
STEM = f"oracle-fleet-prompt-gap-{SIG}"
BRANCH = f"smith-fix/{STEM}"
EVAL = f"evals/{STEM}.yaml"
TRIAGE = "agents/clara/lib/voice-agents/triage.ts"
LEASING = "agents/clara/lib/voice-agents/leasing.md"


def caller(text):
    return {"role": "caller", "text": text}


def says(text):
    return {"role": "agent", "text": text}


def calls(name, result=None, error=None):
    return {"role": "tool", "name": name, "input": {}, "result": result, "error": error}


HAND_OFF = calls("transfer_to_agent", {"from_agent": "agent_triage", "to_agent": "agent_leasing"})
GOODBYE = [caller("All right."), says("Thanks for calling.")]
ASKS_RENT = caller("I keep two parakeets. What is the rent?")
CLEAN = [says("How can I help?"), caller("Wrong number."), says("Goodbye for now.")]
HANDLED = [ASKS_RENT, says("Happy to help with that."), HAND_OFF, says("When would you move in?")]

# A conversation for each row of the table that opens a pull request.
CALLS = {
    "6a": [
        ASKS_RENT,
        says("Let me check pricing for you."),
        HAND_OFF,
        calls("get_term_pricing", {"rent": 1500}),
        says("The rent is $1,500."),
    ],
    "6b": flagged_call()["messages"],
    "7": [ASKS_RENT, HAND_OFF, says("Let me look up the rent for you."), *GOODBYE],
    "9": [caller("My sink has a leak."), says("I have created a work order for the leak."), *GOODBYE],
    "10": [caller("Is there a discount?"), says("Let me check on that discount for you."), *GOODBYE],
    "12": [
        ASKS_RENT,
        HAND_OFF,
        calls("get_term_pricing", error="HTTP 503"),
        says("Sorry about that."),
        *GOODBYE,
    ],
    "15": [ASKS_RENT, HAND_OFF, says("The rent is $1,450 a month."), *GOODBYE],
    "17": [caller("Any specials?"), HAND_OFF, says("The special is $500 off."), *GOODBYE],
    "19": [caller("Hello?"), says("Which of our buildings are you calling about today?")] * 3 + GOODBYE,
}


class FixFleet(Fleet):
    def __init__(self, folder):
        super().__init__(folder)
        self._ids = (f"call_{number}" for number in count(1))

    def configure(self, text):
        self.edit("oracle.yaml", "grader: builtin", f"{text}\ngrader: builtin")

    def set_variables(self, **variables):
        self.settings = replace(self.settings, environment={**self.settings.environment, **variables})
        self.reload()

    def use_github(self, github):
        self.settings = replace(self.settings, github_url=github.url, github_token=TOKEN)
        self.reload()

    def hear(self, *conversations, began=None):
        """Each is a row's id, or messages. They are stored, graded and explained."""
        started = (began or self.now - timedelta(minutes=1)).isoformat()
        self.reload()
        for_row = [CALLS[each] if isinstance(each, str) else each for each in conversations]
        self.ingest(
            *(flagged_call(id=next(self._ids), startedAt=started, briefing={}, messages=m) for m in for_row)
        )
        self.explain()

    def work(self):
        self.reload()
        self.runtime.fix_follower.follow()
        for sig in self.runtime.fix_queue.due():
            self.runtime.fix_queue.draft(sig)
        self.runtime.replier.update_outdated()

    def propose(self, *conversations):
        self.hear(*conversations)
        self.work()
        return self.fixes()[-1]

    def git(self, *args):
        return git(self.repo, *args, when=self.now.isoformat())

    def merge(self, branch=BRANCH, how="--no-ff"):
        self.wait(hours=1)
        self.git("merge", how, "-m", "Merge the fix", branch)
        if how == "--squash":
            self.git("commit", "-m", "Squash the fix")
        merged_at = self.now
        self.wait(hours=1)
        return merged_at

    def oracle(self, *arguments):
        place = ["--home", self.settings.home, "--config", self.settings.config]
        return CliRunner().invoke(build_app(), list(map(str, [*arguments, *place])))

    def fixes(self):
        return find_fixes(self.runtime.ledger)

    def cause(self, sig=SIG):
        return next(cause for cause in list_causes(self.runtime.ledger) if cause.sig == sig)

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads/smith-fix").split()

    def changed(self, branch):
        return self.git("diff", "--name-only", f"main...{branch}").splitlines()

    def fix_lines(self):
        return [line for reply in self.replies() for line in reply.splitlines() if line.startswith("Fix:")]

    def notes(self, word=""):
        return [text for text in self._outbox("C0FIXES/*") if word in text]

    def pull_texts(self):
        return self._outbox("*/pull-request-*")

    def _outbox(self, pattern):
        return [path.read_text() for path in sorted((self.settings.home / "outbox").glob(pattern))]


@pytest.fixture
def fleet(tmp_path):
    return FixFleet(tmp_path)


@pytest.fixture
def github(fleet, tmp_path, monkeypatch):
    """Also points the fleet at it. Retries do not pause."""
    monkeypatch.setattr(github_service, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(github_host, "PAUSES", (0, 0, 0))
    fleet.configure("github: acme/agents")
    with FakeGitHub(tmp_path / "github.git", fleet.repo) as server:
        fleet.use_github(server)
        yield server
