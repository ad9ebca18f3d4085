"""The eval file, a published format: one turn, and what must hold of the tree for it."""

from typing import Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from oracle_pipeline.checks.kit.check import Remedy
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.finding import About, Finding, FollowedBy

FORMAT = "oracle-eval-v1"
EXPORT_SUFFIX = ".promptfoo.yaml"

Expectation = Literal[
    "not_scripted", "forbidden", "tool_bound", "tool_ruled_out", "graded_clean", "file_changed", "signed_off"
]

_NEEDS = {
    "not_scripted": ("agent", "scripted_lines"),
    "forbidden": ("agent",),
    "tool_bound": ("agent", "tool"),
    "tool_ruled_out": ("agent", "tool"),
    "graded_clean": ("agent", "receiver"),
    "file_changed": ("file", "blob"),
}
_HEADER = (
    "# Run with `oracle eval`. The words below are built from topics and the prompt, not from a caller.\n"
)


class EvalCase(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    cause: str
    description: str
    agent: str | None = None
    check: str
    rule: str | None = None  # the team's rule, by its id in the catalog
    about: About | None = None
    followed_by: FollowedBy = "none"
    topics: tuple[str, ...] = ()
    caller: str
    reply: str  # what the agent said, in kind
    expect: Expectation
    scripted_lines: tuple[str, ...] | None = None
    tool: str | None = None
    tools: tuple[str, ...] | None = None  # those that could have done what `reply` says
    receiver: str | None = None
    file: str | None = None  # relative to the catalog
    blob: str | None = None  # git's id of the file as it was
    signed_off: bool | None = None

    @model_validator(mode="after")
    def _has_required_fields(self) -> Self:
        if missing := [name for name in _NEEDS.get(self.expect, ()) if not getattr(self, name)]:
            raise ValueError(f"`expect: {self.expect}` needs {' and '.join(missing)}")
        return self

    @property
    def remedy(self) -> Remedy | None:
        return CHECKS[self.check].remedy if self.check in CHECKS else None

    def finding(self, sentence: str) -> Finding:
        return Finding(
            self.check,
            "",
            "",
            self.followed_by,
            sentence,
            self.topics,
            self.tool,
            self.about,
            self.tools,
            rule=self.rule,
        )


def dump_case(case: EvalCase) -> str:
    fields = {"format": FORMAT} | case.model_dump(mode="json", exclude_none=True)
    return _HEADER + yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=110)


def is_case(text: str) -> bool:
    """Tells ours from the other YAML files of an evals folder, even where ours is broken."""
    return "oracle-eval-v" in text


def parse_case(text: str, file_name: str) -> EvalCase:
    try:
        fields = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise OracleError(f"{file_name}{f' line {mark.line + 1}' if mark else ''}: not valid YAML") from None
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise OracleError(f"{file_name}: not an eval that this release reads; expected `format: {FORMAT}`")
    try:
        return EvalCase.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"])
        raise OracleError(f"{file_name}: {place}{first['msg'].removeprefix('Value error, ')}") from None


def export_path(eval_path: str) -> str:
    return eval_path.removesuffix(".yaml") + EXPORT_SUFFIX
