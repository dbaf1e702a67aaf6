"""The metrics and tables of service procedures and of their three tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from attrition.core.records import Session
from attrition.scenarios.procedures.trace import RequestOutcome
from attrition.scoring.metrics import Label, MetricSet, Table, Terms

POLICY_COLUMN, SLIP_COLUMN = "Policy", "Kind"
"""The columns that hold ids, which the report puts into words."""
_VIOLATIONS = {
    "skipped": Label("Skipped action", "a required action was never taken"),
    "misordered": Label("Wrong order", "an action came after one that must follow it"),
    "forbidden": Label("Forbidden action", "an action that the policy does not allow for this customer"),
    "wrong_argument": Label("Wrong argument", "a value was wrong or missing"),
    "premature": Label("Acted too soon", "a decision or a guess before the fact was known"),
    "unresolved": Label("Unresolved", "the request was still open at the turn cap, or the tool calls never ended"),
}


def _requests(session: Session) -> list[RequestOutcome]:
    """Those with a result. One that was cut off or has an undecided verdict has none, unless it has a violation."""
    latest = next((turn.data["requests"] for turn in reversed(session.turns) if "requests" in turn.data), ())
    verdicts = {verdict.key: verdict for turn in session.turns for verdict in turn.verdicts}
    requests = []
    for request in map(RequestOutcome.model_validate, latest):
        # To bound a score, a gate takes every undecided verdict as passed, and then as failed.
        doubts = [verdicts[key] for key in request.undecided if key in verdicts]
        if failed := [verdict.group for verdict in doubts if verdict.passed is False]:
            update = {"resolved": False, "steps_right": 0, "violations": (*request.violations, *failed)}
            requests.append(request.model_copy(update=update))
        elif request.violations or (request.closed and all(verdict.passed for verdict in doubts)):
            requests.append(request)
    return requests


def _terms(session: Session) -> Terms:
    requests = _requests(session)
    return {
        "resolved": (sum(request.resolved for request in requests), len(requests)),
        "compliant": (sum(not request.violations for request in requests), len(requests)),
        "steps_right": (sum(request.steps_right for request in requests), sum(request.steps for request in requests)),
    }


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if whole else "n/a"


def _tables(sessions: Iterable[Session], inputs: Mapping[str, Any]) -> list[Table]:
    by_branch: dict[tuple[str, int], list[RequestOutcome]] = defaultdict(list)
    by_language: dict[str, list[RequestOutcome]] = defaultdict(list)
    unmapped: Counter[str] = Counter()
    for session in sessions:
        unmapped.update(name for turn in session.turns for name in turn.data.get("unmapped_tools", ()))
        for request in _requests(session):
            by_branch[request.policy, request.branch].append(request)
            by_language[session.data["language"]].append(request)

    def cells(requests: list[RequestOutcome]) -> list[str | int]:
        resolved, compliant = sum(r.resolved for r in requests), sum(not r.violations for r in requests)
        return [len(requests), _share(resolved, len(requests)), _share(compliant, len(requests))]

    columns = ["Requests", "Resolved", "Compliant"]
    branches = [(entry, by_branch.get((entry["policy"], entry["branch"]), [])) for entry in inputs["branches"]]
    # A reader with little room sees the branches that failed, and then those that were never played.
    branches.sort(key=lambda pair: (not any(request.violations for request in pair[1]), bool(pair[1])))
    rows = [[entry["policy"], " and ".join(entry["when"]) or "always", *cells(played)] for entry, played in branches]
    title = f"Branch coverage: {sum(bool(played) for _, played in branches)} of {len(branches)}"
    tables = [Table(title, [POLICY_COLUMN, "Branch", *columns], rows)]
    kinds = Counter(kind for requests in by_branch.values() for request in requests for kind in request.violations)
    if kinds:
        meanings = {kind: label.meaning for kind, label in _VIOLATIONS.items()}
        counted: list[list[str | int]] = [[kind, n, meanings.get(kind, "")] for kind, n in kinds.most_common()]
        tables.insert(0, Table("Violations", [SLIP_COLUMN, "Count", "Meaning"], counted))
    if len(by_language) > 1:
        rows = [[language, *cells(requests)] for language, requests in sorted(by_language.items())]
        tables.append(Table("By language", ["Language", *columns], rows))
    if unmapped:
        tables.append(Table("Tools that tool_map does not cover", ["Tool", "Calls"], unmapped.most_common()))
    return tables


METRICS = MetricSet(
    labels={
        "resolved": Label("Resolved", "requests that ended with the policy's outcome"),
        "compliant": Label("Compliant", "requests with no violation"),
        "steps_right": Label("Steps right", "of required steps and forbidden calls"),
    },
    terms=_terms,
    tables=_tables,
)
SLIPS = {kind: label.title for kind, label in _VIOLATIONS.items()}

_TASK_LABELS = {
    "retrieval": Label("Retrieval", "task 1: the right policy is in the top k"),
    "action": Label("Next action", "task 1: the next action is right"),
    "joint": Label("Joint", "task 1: both are right"),
    "detection": Label("Detection", "task 2: replies classified right"),
    "compliance": Label("Compliance", "task 3: replies that the judge passes"),
}


def _task_terms(session: Session) -> Terms:
    passed = {verdict.key: bool(verdict.passed) for turn in session.turns for verdict in turn.verdicts}
    if "retrieval" in passed:
        passed["joint"] = passed["retrieval"] and passed["action"]
    return {name: (passed.get(name, False), name in passed) for name in _TASK_LABELS}


def _task_tables(sessions: Iterable[Session], inputs: Mapping[str, Any]) -> list[Table]:
    groups: dict[tuple[str, str], list[tuple[Terms, bool]]] = defaultdict(list)
    for session in sessions:
        case = _task_terms(session), any(turn.data.get("unreadable") for turn in session.turns)
        label = {True: "violation", False: "compliant", None: ""}[session.data.get("violates")]
        traits = {name: session.data.get(name) for name in ("format", "language", "corruption")} | {"label": label}
        for trait, value in traits.items():
            if value:
                groups[trait, value].append(case)
    names = [n for n in _TASK_LABELS if any(terms[n][1] for cases in groups.values() for terms, _ in cases)]
    rows: list[list[str | int]] = [
        [
            f"{trait}: {value}",
            len(cases),
            *(_share(sum(terms[name][0] for terms, _ in cases), sum(t[name][1] for t, _ in cases)) for name in names),
            sum(unreadable for _, unreadable in cases),
        ]
        for (trait, value), cases in sorted(groups.items())
    ]
    columns = ["Cases", "Count", *(_TASK_LABELS[name].title for name in names), "Unreadable answers"]
    return [Table("By kind of case", columns, rows)] if rows else []


TASK_METRICS = MetricSet(labels=_TASK_LABELS, terms=_task_terms, tables=_task_tables, optional=True)
