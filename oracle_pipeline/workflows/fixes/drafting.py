"""Drafts a fix in a throwaway worktree, proves it with its eval, and writes its pull request."""

import json
import posixpath
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from oracle_pipeline.adapters.catalog_source import read_source
from oracle_pipeline.adapters.source_tree import agent_sources
from oracle_pipeline.catalog.model import Agent, Catalog, SourceFile
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.storage.ledger.decisions import Decision
from oracle_pipeline.storage.ledger.fixes import Fix, drafted_fixes
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.claims.lineage import rounds_of_cause
from oracle_pipeline.workflows.fixes.claims.naming import eval_path
from oracle_pipeline.workflows.fixes.draft import Base, CannotDraft, Draft, FileChange
from oracle_pipeline.workflows.fixes.drafters.builtin import (
    Edit,
    edits_for,
    files_to_change,
    why_not_told_apart,
)
from oracle_pipeline.workflows.fixes.drafters.checkout import Checkout
from oracle_pipeline.workflows.fixes.drafters.command import brief_for, refuse_secrets, run_drafter
from oracle_pipeline.workflows.fixes.drafters.competing_fixes import competing_edits
from oracle_pipeline.workflows.fixes.drafters.prompt_files import still_parses
from oracle_pipeline.workflows.fixes.drafters.spoken_lines import where_code_says_it
from oracle_pipeline.workflows.fixes.drafters.worktree import Worktree
from oracle_pipeline.workflows.fixes.evals import promptfoo
from oracle_pipeline.workflows.fixes.evals.building import case_for, standby_case
from oracle_pipeline.workflows.fixes.evals.case import EvalCase, dump_case, export_path, parse_case
from oracle_pipeline.workflows.fixes.evals.regrading import count_regraded
from oracle_pipeline.workflows.fixes.evals.running import Result, Tree, run_case
from oracle_pipeline.workflows.fixes.evals.sampling import sample
from oracle_pipeline.workflows.fixes.problem import Problem
from oracle_pipeline.workflows.fixes.pull_request.body import Change, body, commit_message, title
from oracle_pipeline.workflows.fixes.pull_request.proof import Proof
from oracle_pipeline.workflows.replay.run import Replayer
from oracle_pipeline.workflows.replay.versions import Versions

MOST_EDITS_TRIED = 20


def make_draft(
    store: Store, env: Mapping[str, str], base: Base, fix: Fix, turns: list[Decision], branch_exists: bool
) -> Draft:
    problem = Problem([turn.bundle for turn in turns], base.catalog)
    earlier = next(
        (r for r in rounds_of_cause(store.ledger, fix.cause_sig) if r.round == fix.round - 1), None
    )
    with TemporaryDirectory(prefix="oracle-fix-", ignore_cleanup_errors=True) as folder:
        worktree = Worktree(Path(folder).resolve(), base.repo, base.commit)
        drafting = _Drafting(store, env, problem, worktree, base, fix)
        change, proof = drafting.run(regressed=bool(earlier and earlier.merged_at))
        files = drafting.files()
    change = replace(change, branch_existed=branch_exists)
    draft = Draft(
        parent=base.commit,
        files=files,
        title=title(problem, change),
        body=body(problem, change, proof, earlier),
        message=commit_message(problem, change),
    )
    evals = [file.content for file in files if file.path in drafting.eval_files]
    published = "\n\n".join([draft.title, draft.body, draft.message, *evals])
    # Now and then a signature is all digits, and reads as a card number.
    if failures := check_published(published.replace(fix.cause_sig, "")):
        raise CannotDraft(f"the privacy guard stopped the draft: it holds {failures[0]}")
    return draft


class _Drafting:
    def __init__(
        self, store: Store, env: Mapping[str, str], problem: Problem, worktree: Worktree, base: Base, fix: Fix
    ) -> None:
        self._store, self._env, self._problem, self._worktree = store, env, problem, worktree
        self._settings, self._folder = base.catalog.fixes, base.pinned.folder
        self._base = Tree(base.catalog, lambda path: base.repo.read(base.commit, self._from_top(path)))
        self._eval = worktree.real_path(eval_path(fix.claim_key, base.catalog, self._folder))
        self.eval_files = {self._eval, export_path(self._eval)}
        folder = worktree.path / self._folder
        agent = problem.agent
        is_in_code = agent is not None and bool(agent.binding or (agent.prompt and agent.prompt.name))
        sources = agent_sources(worktree.path, folder) if is_in_code else ()
        self._checkout = Checkout(cache(lambda path: read_source(folder / path)), sources)
        self._targets = files_to_change(problem, self._checkout)
        self._target = self._real(self._targets[0]) if self._targets else None
        self._allowed = set(map(self._real, self._targets))
        self._repo = base.repo
        self._others = [other for other in drafted_fixes(store.ledger) if other.claim_key != fix.claim_key]

    def run(self, regressed: bool) -> tuple[Change, Proof]:
        case = self._failing_case(regressed)
        self._worktree.write(self._eval, dump_case(case).encode())
        export = promptfoo.export(case, self._base.catalog.rules.get(case.rule or ""))
        self._worktree.write(export_path(self._eval), export.encode())
        is_for_command = self._settings.drafter_command and self._target and case.expect != "signed_off"
        if is_for_command and not why_not_told_apart(self._problem, self._checkout):
            change = self._by_command(case)
        else:
            change = self._built_in(case)
        if self._problem.fix_kind in ("prompt", "new tool"):
            change = replace(change, spoken_at=where_code_says_it(self._problem, self._checkout))
        branch = self._branch()
        proof = Proof(case, self._eval, run_case(case, self._base), run_case(case, branch))
        if change.unwritten:
            return change, proof
        if self._problem.fix_kind == "detector" and not self._problem.outside_detector:
            proof = replace(proof, regraded=count_regraded(self._store, self._base.catalog, branch.catalog))
        proof = self._with_replay(proof, branch)
        return change, proof if proof.replay else self._with_samples(proof, branch)

    def files(self) -> tuple[FileChange, ...]:
        return self._worktree.changes(self.eval_files | self._allowed)

    def _failing_case(self, regressed: bool) -> EvalCase:
        case = case_for(self._problem, self._base.read)
        result = run_case(case, self._base)
        if not result.passed:
            return case
        # A real fault that the eval cannot see: the earlier fix is in place, or the replay is too plain.
        if regressed or (
            self._problem.fix_kind == "detector" and not self._base.catalog.rubric.follow_handoffs
        ):
            return standby_case(self._problem, self._base.read, *self._targets[:1])
        raise CannotDraft(f"there is nothing to change at the pinned commit: {result.reason}")

    def _built_in(self, case: EvalCase) -> Change:
        try:
            edit = self._best_edit(case)
            if not (result := self._tried(edit, case)).passed:
                raise CannotDraft(f"the change that the Oracle tried did not pass its eval: {result.reason}")
        except OracleError as reason:
            return Change(self._target, unwritten=str(reason))
        files = self._files_of(edit)
        for path, data in files.items():
            self._worktree.write(path, data)
        self._allowed.update(files)
        is_listed = len(files) > 1 and self._base.catalog.file in edit.texts
        return Change(next(iter(files)), edit.reworded, edit.rule, lists_it_too=is_listed)

    def _best_edit(self, case: EvalCase) -> Edit:
        """The first that would not conflict with another open fix, or else simply the first."""
        edits = edits_for(self._problem, self._checkout)
        first = next(edits)
        competing = cache(lambda path: competing_edits(path, self._repo, self._others))
        for edit in islice(chain([first], edits), MOST_EDITS_TRIED):
            open_fixes = (
                (other, data) for path, data in self._files_of(edit).items() for other in competing(path)
            )
            merges = all(other.merges_with(data, self._worktree.scratch) for other, data in open_fixes)
            if merges and self._tried(edit, case).passed:
                return edit
        return first

    def _tried(self, edit: Edit, case: EvalCase) -> Result:
        originals = {
            self._real(path): source.data for path in edit.texts if (source := self._checkout.read(path))
        }
        try:
            for path, data in self._files_of(edit).items():
                self._worktree.write(path, data)
            return run_case(case, self._branch())
        finally:
            for path, data in originals.items():
                self._worktree.write(path, data)

    def _files_of(self, edit: Edit) -> dict[str, bytes]:
        sources = ((path, self._checkout.read(path)) for path in edit.texts)
        return {self._real(path): _encoded(edit.texts[path], source) for path, source in sources if source}

    def _by_command(self, case: EvalCase) -> Change:
        before = {self._real(path): self._base.read(path) for path in self._targets}
        brief = brief_for(self._problem, list(before), self._eval)
        run_drafter(self._settings, self._env, self._worktree, brief)
        files = {file.path: file for file in self.files()}
        old = [source.data for source in before.values() if source]
        refuse_secrets(self._settings, self._env, old, [file.data for file in files.values()])
        changed = [path for path in before if path in files]
        if not changed or not self.eval_files <= files.keys():
            raise CannotDraft(f"the drafter {'removed the eval' if changed else 'left the target as it was'}")
        try:
            branch, edited = self._branch(), parse_case(files[self._eval].content, self._eval)
        except OracleError:
            # The parser's own message would quote what the drafter wrote.
            raise CannotDraft("the drafter left the catalog, a prompt or the eval unreadable") from None
        for path in changed:
            if (source := before[path]) and not still_parses(source.text, files[path].content, path):
                raise CannotDraft(f"the drafter left {path} invalid")
        if bystander := _bystander(self._problem, branch.catalog):
            raise CannotDraft(f"the drafter also changed the prompt or the tools of {bystander}")
        # Our own eval is run too, so that weakening it gains nothing.
        if not (result := run_case(case, branch)).passed:
            raise CannotDraft(f"the drafter's change does not pass the eval: {result.reason}")
        if run_case(edited, self._base).passed or not run_case(edited, branch).passed:
            raise CannotDraft("the eval, as the drafter changed it, does not fail before and pass after")
        return Change(changed[0], by_command=True)

    def _with_replay(self, proof: Proof, branch: Tree) -> Proof:
        versions = Versions(self._base.catalog, branch.catalog)
        if not self._settings.replay or self._problem.speaker not in versions.changed:
            return proof
        try:
            replayer = Replayer(versions, self._settings, self._env)
            return replace(proof, replay=replayer.of_cause(self._store, self._problem.bundles))
        except OracleError as error:
            return replace(proof, replay_failure=str(error))

    def _with_samples(self, proof: Proof, branch: Tree) -> Proof:
        """A model that is down costs the fix its samples, and nothing else."""
        try:
            old, new = (
                sample(proof.case, tree.catalog, self._settings, self._env) for tree in (self._base, branch)
            )
        except OracleError as error:
            return replace(proof, sampling_failure=str(error))
        return replace(proof, samples=(str(old), str(new))) if old and new else proof

    def _branch(self) -> Tree:
        return Tree.on_disk(self._worktree.path / self._folder / (self._base.catalog.file or ""))

    def _real(self, path: str) -> str:
        return self._worktree.real_path(self._from_top(path))

    def _from_top(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, path))


def _bystander(problem: Problem, after: Catalog) -> str | None:
    """Another agent whose prompt or tools in source code are no longer what they were."""

    def in_code(agent: Agent | None) -> tuple[object, object]:
        prompt, binding = (agent.prompt, agent.binding) if agent else (None, None)
        return prompt.text if prompt and prompt.name else None, binding.tools if binding else None

    others = (agent for agent in problem.catalog.agents.values() if in_code(agent) != in_code(problem.agent))
    return next(
        (agent.slug for agent in others if in_code(agent) != in_code(after.agents.get(agent.slug))), None
    )


def _encoded(text: str, source: SourceFile) -> bytes:
    return text.encode(json.detect_encoding(source.data).removesuffix("-sig"), "surrogateescape")
