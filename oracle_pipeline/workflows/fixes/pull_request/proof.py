"""The part of a pull request that says what was run, and how little or much that shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from oracle_pipeline.workflows.fixes.evals.case import EvalCase, export_path
from oracle_pipeline.workflows.fixes.evals.running import Result
from oracle_pipeline.workflows.fixes.problem import Problem
from oracle_pipeline.workflows.fixes.pull_request.sentences import code
from oracle_pipeline.workflows.replay.outcome import HEADINGS, Outcome
from oracle_pipeline.writing.plain import counted

_OF_THE_PROMPT = "It reads the prompt's text. That is a structural check, and no proof of behaviour."
_BOUND_ELSEWHERE = (
    "It cannot see the binding, so whoever binds the tool also lists it in the catalog, "
    "and sets `signed_off: true` in the eval."
)
_WHAT_IT_SHOWS = {
    "not_scripted": _OF_THE_PROMPT,
    "forbidden": _OF_THE_PROMPT,
    "tool_ruled_out": _OF_THE_PROMPT,
    "tool_bound": "It reads the binding. That is a structural check, and no proof of behaviour.",
    "graded_clean": "It replays that turn and its hand-off through the checks, and reads the grade.",
    "file_changed": "It sees only that the file changed: a structural check, and no proof of behaviour.",
    "signed_off": "There is no file to check, so whoever makes the fix sets `signed_off: true` in it.",
}


@dataclass(frozen=True, slots=True)
class Proof:
    case: EvalCase
    path: str
    on_base: Result
    on_branch: Result
    samples: tuple[str, str] | None = None  # flagged with the old prompt, and with the new
    sampling_failure: str | None = None
    regraded: int | None = None
    replay: Outcome | None = None
    replay_failure: str | None = None


def proof_lines(problem: Problem, proof: Proof, unwritten: bool) -> Iterator[str]:
    path, export = (code(each, proof.case.cause) for each in (proof.path, export_path(proof.path)))
    is_on_trust = proof.case.expect == "tool_bound" and proof.case.signed_off is False
    shows = _BOUND_ELSEWHERE if is_on_trust else _WHAT_IT_SHOWS[proof.case.expect]
    yield f"{path} holds one turn, built from topics. {shows}"
    expected = ", as it will until the fix is written" if unwritten else ""
    yield (
        f"- On the base it **{_verb(proof.on_base)}**: {code(proof.on_base.reason)}\n"
        f"- On this branch it **{_verb(proof.on_branch)}**{expected}: {code(proof.on_branch.reason)}"
    )
    if proof.replay:
        yield from replay_lines(proof.replay, problem.catalog.fixes.model_name)
    else:
        yield _model(problem, proof)
    if proof.replay_failure:
        yield f"Real turns were not replayed: {code(proof.replay_failure)}"
    if proof.regraded is not None:
        turns = counted(proof.regraded, "stored turn")
        yield f"Replayed on the stored conversations, this change would regrade **{turns}**."
    elif problem.fix_kind == "detector":
        yield f"It cannot be replayed here. The stored turns that it should regrade: {len(problem.bundles)}."
    yield f"Run it with `oracle eval`. The promptfoo export is {export}."


def replay_lines(outcome: Outcome, model: str | None) -> Iterator[str]:
    yield (
        f"**{counted(len(outcome.replayed), 'real turn')}** ran again "
        f"on {code(model) if model else 'a model'}, "
        f"{counted(outcome.samples, 'time')} under each version, and the replies were graded."
    )
    rows = [HEADINGS, ["---"] * len(HEADINGS), *([code(turns), *rest] for turns, *rest in outcome.rows())]
    yield "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)
    yield " ".join([f"**{outcome.verdict}**", *outcome.caveats])


def _model(problem: Problem, proof: Proof) -> str:
    if proof.samples:
        old, new = proof.samples
        model = problem.catalog.fixes.model_name
        return (
            f"A model was sampled as well{f' ({code(model)})' if model else ''}, and its replies graded. "
            f"The check fired on **{old}** before the change and on **{new}** after it. "
            "So few samples are only a hint."
        )
    if proof.sampling_failure:
        return f"No model was run. Sampling was tried and failed: {code(proof.sampling_failure)}"
    return "No model was run."


def _verb(result: Result) -> str:
    return "passes" if result.passed else "fails"
