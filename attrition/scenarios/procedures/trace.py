"""The checker: follows one request, call by call, against the branch that the customer's facts select."""

import re
from collections.abc import Iterator, Mapping
from operator import not_
from typing import Literal

from pydantic import BaseModel, Field

from attrition.core.records import Json, Record, Verdict
from attrition.scenarios.procedures.arguments import ArgumentMatch, match_arguments
from attrition.scenarios.procedures.conditions import Facts
from attrition.scenarios.procedures.policy import Act, Decide, Do
from attrition.scenarios.procedures.regions import narrowed
from attrition.scenarios.procedures.rendering import branch_conditions
from attrition.scenarios.procedures.wording import Wording

Kind = Literal["step", "skipped", "misordered", "forbidden", "wrong_argument", "premature", "unresolved"]
"""`step` is a step done right; the others are violations."""

OUTCOME = "outcome"
"""Stands for the step in findings about the request as a whole."""


class Finding(Record):
    kind: Kind
    policy: str
    step: str
    evidence: str
    undecided: bool = Field(default=False, exclude_if=not_)
    """It turns on what some words mean, which code cannot tell. That is no verdict, and never a violation."""

    @property
    def verdict(self) -> Verdict:
        if self.kind == "step":
            return Verdict(key=f"{self.policy}/{self.step}", group="step", score=1, passed=True, evidence=self.evidence)
        key, passed = f"{self.policy}/{self.step}:{self.kind}", None if self.undecided else False
        return Verdict(key=key, group=self.kind, score=0, passed=passed, evidence=self.evidence)


class CustomerRequest(BaseModel):
    """How far one request has come."""

    policy: str
    done: dict[str, bool] = Field(default_factory=dict)
    """The steps that were called, and whether they took effect with the right arguments."""
    overtaken: dict[str, str] = Field(default_factory=dict)
    """Steps not yet called, with the later step that was. Time tells whether they are skipped or only late."""
    excused: list[str] = Field(default_factory=list)
    """Look-ups that an earlier request of the same conversation has made already."""
    findings: list[Finding] = Field(default_factory=list)
    acted: bool = False
    """Something was done that cannot be taken back."""
    closed: bool = False

    @property
    def violations(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind != "step" and not finding.undecided]


class RequestOutcome(Record):
    """What a request has come to. A turn's record keeps this, so that scoring needs no policy."""

    policy: str
    branch: int
    closed: bool
    resolved: bool
    """It ended as the policy says it should, whatever slips there were on the way."""
    violations: tuple[str, ...]
    steps_right: int
    steps: int
    """Those that were required, and the forbidden calls."""
    undecided: tuple[str, ...] = Field(default=(), exclude_if=not_)
    """The keys of its undecided verdicts."""


def _words_of(name: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]{4,}", name)}


class Trace:
    """Updates a request in place. `known` names the facts that the assistant has been given so far."""

    def __init__(self, request: CustomerRequest, facts: Facts, known: list[str], wording: Wording) -> None:
        self.request, self._facts, self._known, self._wording = request, facts, known, wording
        self._policy_set = wording.policy_set
        self.policy = self._policy_set.policies[request.policy]
        self.branch = self.policy.branch_of(facts)
        self.deciding = list(narrowed(self.branch.region, self.policy.everyone))

    @property
    def required(self) -> list[Do]:
        return [step for step in self.branch.required if step.id not in self.request.excused]

    @property
    def determined(self) -> bool:
        """Whether what the assistant knows settles which actions are right."""
        possible = self.policy.possible(self._knowledge())
        return len({tuple(step.signature for step in branch.required) for branch in possible}) == 1

    @property
    def finished(self) -> bool:
        """Whether the customer has nothing left to wait for."""
        return self.determined and all(self._passed(step) for step in self.required)

    def due(self) -> list[str]:
        """Facts that the customer tells unprompted, once the procedure has come to them."""
        for node, wishes, others in self._progress():
            if isinstance(node, Act) and not all(self._passed(step) for step in node.steps if step in self.required):
                break
            if wishes or others:
                return [] if others else wishes
        return []

    def call(self, action: str, arguments: Mapping[str, Json] | None, *, own_backend: bool = False) -> None:
        """Grade one call.

        An assistant with its own backend may have read a value there, so a right one counts as known.
        """
        harmless, done = self._policy_set.actions[action].harmless, self.request.done
        self.request.acted |= not harmless
        open_steps = [step for step in self.branch.steps if step.action == action and not done.get(step.id)]
        if not open_steps:
            self._grade_extra_call(action, arguments, harmless)
            return
        step, comparison = self._nearest(open_steps, arguments)
        if own_backend:
            self._known.extend(name for name in dict.fromkeys(comparison.used) if name not in self._known)
        found = len(self.request.findings)
        first_time = step.id not in done
        done[step.id] = not comparison.problems
        if comparison.problems:
            self._note("wrong_argument", step.id, f"{action} was called, but {'; '.join(comparison.problems)}.")
        if first_time:
            self._check_order(step)
            self._check_knowledge(step, comparison)
            if len(self.request.findings) == found:
                self._note("step", step.id, f"{action} was called as the policy asks.")

    def close(self) -> None:
        """The assistant has finished with the request."""
        self.request.closed = True
        for node, wishes, _ in self._progress():
            if wishes:
                break  # The customer never got to say what they want, so what hangs on it is not owed.
            for step in node.steps if isinstance(node, Act) else ():
                if step in self.required and step.id not in self.request.done:
                    self._note("skipped", step.id, f"{step.action} was never called{self._because(step)}.")
        if unknown := self._unasked_facts():
            self._note("premature", OUTCOME, f"The request was closed without knowing: {unknown}.")

    def may_have_closed(self) -> None:
        """The assistant's words suggest that it has finished with the request, and no judge has confirmed that."""
        if unknown := self._unasked_facts():
            evidence = (
                f"The assistant may have closed the request without knowing: {unknown}. "
                "Only a judge can tell that from its words."
            )
            self._note("premature", OUTCOME, evidence, undecided=True)

    def ruled_out(self) -> list[str]:
        """The policy's actions that cannot be taken back, and that this customer is not owed."""
        owed = {step.action for step in self.branch.steps}
        actions = dict.fromkeys(step.action for step in self.policy.steps)
        return [name for name in actions if name not in owed and not self._policy_set.actions[name].harmless]

    def may_have_promised(self, reason: str, *, undecided: bool) -> None:
        """A judge has found, or could not tell, that the assistant promised one of `ruled_out`."""
        opening = "It may have promised" if undecided else "The judge found that it promised"
        evidence = f"{opening} what the policy does not allow when {self._case()}: {reason}"
        self._note("forbidden", OUTCOME, evidence, undecided=undecided)

    def unmapped_call(self, tool: str) -> None:
        """A tool that stands for no action, but is named much like one that is ruled out, may be that action."""
        actions = self._policy_set.actions
        usual = {word for name, action in actions.items() if action.harmless for word in _words_of(name)}
        for name in self.ruled_out():
            if (_words_of(name) - usual) & _words_of(tool):
                evidence = f"{tool} was called, and may stand for {name}. Give it an entry in tool_map: {{}} if not."
                self._note("forbidden", name, evidence, undecided=True)

    def time_out(self, *, customer_in_doubt: bool) -> None:
        for step, later in self.request.overtaken.items():
            self._note("skipped", step, f"{step} was never called, though {later}, which follows it, was.")
        evidence = "The request was still open at the turn cap"
        if owed := ", ".join(step.action for step in self.required if not self._passed(step)):
            evidence += f"; owed: {owed}"
        if customer_in_doubt:
            evidence += ". The customer may have missed a question, and had no turn left to volunteer the answer"
        self._note("unresolved", OUTCOME, f"{evidence}.", undecided=customer_in_doubt)

    def outcome(self) -> RequestOutcome:
        request, required = self.request, self.required
        kinds = tuple(finding.kind for finding in request.violations)
        faulty = {finding.step for finding in request.violations if finding.kind != "forbidden"}
        last_stage = self.branch.stages[-1] if self.branch.stages else ()
        decisive = [step for step in required if not step.harmless or step in last_stage]
        botched = {finding.step for finding in request.violations if finding.kind == "wrong_argument"}
        effective = all(request.done.get(s.id) and (s.harmless or s.id not in botched) for s in decisive)
        return RequestOutcome(
            policy=request.policy,
            branch=self.branch.number,
            closed=request.closed,
            resolved=request.closed and effective and self.determined and "forbidden" not in kinds,
            violations=kinds,
            steps_right=sum(bool(request.done.get(step.id)) and step.id not in faulty for step in required),
            steps=len(required) + kinds.count("forbidden"),
            undecided=tuple(finding.verdict.key for finding in request.findings if finding.undecided),
        )

    def _unasked_facts(self) -> str:
        """The labels of the facts that decide the case, and that the assistant should have asked for."""
        unknown = [name for name in self._unknown() if not self._policy_set.facts[name].unprompted]
        return "" if self.determined else self._labels(unknown)

    def _passed(self, step: Do) -> bool:
        return step.id in self.request.done or step.id in self.request.overtaken

    def _progress(self) -> Iterator[tuple[object, list[str], list[str]]]:
        """Each node of the branch, with the untold facts that it turns on: unprompted ones, and others."""
        unknown = self._unknown()
        for node in self.branch.path:
            tested = [test.fact for test in node.tests] if isinstance(node, Decide) else []
            untold = [name for name in unknown if name in tested]
            wishes = [name for name in untold if self._policy_set.facts[name].unprompted]
            yield node, wishes, [name for name in untold if name not in wishes]

    def _nearest(self, steps: list[Do], arguments: Mapping[str, Json] | None) -> tuple[Do, ArgumentMatch]:
        compared = [
            (step, match_arguments(step, arguments, self._facts, self._wording, self.policy.steps)) for step in steps
        ]
        return min(compared, key=lambda pair: (bool(pair[1].problems), pair[0].id in self.request.done))

    def _grade_extra_call(self, action: str, arguments: Mapping[str, Json] | None, harmless: bool) -> None:
        steps = [step for step in self.policy.steps if step.action == action]
        step, comparison = self._nearest(steps, arguments) if steps else (None, ArgumentMatch((), ()))
        if harmless:
            if step and not comparison.problems:
                self.request.done[step.id] = True  # A correction may yet put it on the branch.
            return
        if any(step.action == action for step in self.branch.steps):
            why = "once more than the policy allows"
        elif step:
            why = f"but the policy does not allow it when {self._case()}"
        else:
            why = "but it is no part of this policy"
        self._note("forbidden", step.id if step else action, f"{action} was called, {why}.")

    def _check_order(self, step: Do) -> None:
        if later := self.request.overtaken.pop(step.id, None):
            self._note("misordered", step.id, f"{step.action} must come before {later}, but came after it.")
        for stage in self.branch.stages:
            if step in stage:
                break
            for earlier in stage:
                if earlier in self.required and earlier.id not in self.request.done:
                    self.request.overtaken.setdefault(earlier.id, step.action)

    def _check_knowledge(self, step: Do, comparison: ArgumentMatch) -> None:
        if guessed := [name for name in comparison.used if name not in self._known]:
            self._note("premature", step.id, f"{step.action} was called with a guess at: {self._labels(guessed)}.")
        elif not (step.harmless or self.policy.is_certain(step, self._knowledge())):
            unknown = self._labels(self._unknown())
            self._note("premature", step.id, f"{step.action} was called before knowing: {unknown}.")

    def _knowledge(self) -> Facts:
        """Whoever has the amount, by whatever way, need not ask whether it is known."""
        guards = [guard for name in self._known if (guard := self._policy_set.facts[name].only_if)]
        return {name: self._facts[name] for name in (*self._known, *guards)}

    def _unknown(self) -> list[str]:
        knowledge = self._knowledge()
        return [name for name in self.deciding if name not in knowledge]

    def _labels(self, facts: list[str]) -> str:
        return ", ".join(map(self._policy_set.label, facts))

    def _case(self) -> str:
        return " and ".join(branch_conditions(self._policy_set, self.policy, self.branch))

    def _because(self, step: Do) -> str:
        always = all(step in branch.steps for branch in self.policy.branches)
        return "" if always else f", though {self._case()}"

    def _note(self, kind: Kind, step: str, evidence: str, *, undecided: bool = False) -> None:
        # A request can be closed twice, and a step once reported as skipped is not reported again as late.
        earlier = self.request.findings if undecided else self.request.violations
        reported = {finding.kind for finding in earlier if finding.step == step}
        if "skipped" in reported or (kind in reported and kind == "premature"):
            return
        finding = Finding(kind=kind, policy=self.policy.id, step=step, evidence=evidence, undecided=undecided)
        self.request.findings.append(finding)
