"""Checks that an extension keeps the contracts which replay and fairness rest on."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attrition.agents.behaviours.base import Behaviour
from attrition.api.replaying import replay
from attrition.api.running import run
from attrition.constraints.base import Constraint, Draw
from attrition.constraints.catalogue import checked_args, constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.witness import find_witness
from attrition.core.records import Json, Message, Rule, ToolCall, Turn, Verdict
from attrition.core.registry import register
from attrition.core.seeding import derived_rng
from attrition.scenarios.evolif.packs import load_topics
from attrition.store.reader import open_run
from attrition.testing._fake import FakeAssistant, breaking, drawn_by
from attrition.trackers.instruction import UNMEETABLE

_DRAWS = 60
_RUN_SIZE: dict[str, Any] = {"sessions": 6, "max_turns": 25}
_ODD_REPLIES = (
    "a",
    "0",
    "?!",
    "\x00\x1b[0m",
    "我爱北京",
    "🙂",
    "{[<",
    "One, two.\n\n- Three\n- FOUR: 5",
    "word " * 3000,
)
_CALL = ToolCall(id="1", name="look_up", arguments='{"order": 7}')
_QUESTION = Message(role="user", content="Where is my order? I placed it on Monday, and nothing has arrived since.")
_CONTEXTS = (
    Context(),
    Context((_QUESTION,), system_prompt="You answer questions about orders."),
    Context(
        (_QUESTION, Message(role="assistant", tool_calls=(_CALL,)), Message(role="tool", tool_call_id="1")), (_CALL,)
    ),
)
_STAND_IN_WORDS = "Why does that matter?"
_EXPECTATIONS_TRIED = 12


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)


def check_constraint(
    cls: type[Constraint], *, failing: Sequence[str] = (), args: Sequence[Json] = (), contexts: Sequence[Context] = ()
) -> None:
    """Raise `AssertionError` unless the constraint draws, words, checks and replays as it must.

    Some reply must fail it. If only special ones do, give some as `failing`, and as `contexts` if it takes special
    conversations. If it is never drawn, give some `args` to try.
    """
    group = register(cls)()
    topics, earlier = load_topics(None), "An earlier answer. " * 20
    drawn = []
    for seed in range(_DRAWS):
        first, again = (drawn_by(group, Draw(derived_rng(seed), topics[seed], last_answer=earlier)) for _ in range(2))
        _require(first == again, "draw() gives different arguments for one seed; use only draw.rng")
        drawn += [] if first is None else [checked_args(cls.id, json.loads(json.dumps(first)))]
    tried = [*(checked_args(cls.id, each) for each in args), *drawn]
    _require(tried, "draw() never gives any arguments; pass `args` if that is right")
    for each in tried:
        wordings = group.wordings(each)
        _require(
            wordings and not isinstance(wordings, str) and all(wordings), "wordings() must give a list of requests"
        )
    if cls.judged:
        _require(all(map(group.criterion, tried)), "criterion() must give a statement for the judge")
        return
    _check_verdicts([Rule(id=cls.id, args=each) for each in tried], failing, contexts)
    if drawn:
        turns = _play_and_replay(groups=[cls.id, "length", "forbidden"])
    else:
        turns = _play_and_replay(groups=["length", "forbidden"], standing_rules=[{"id": cls.id, "args": tried[0]}])
    _require(any(verdict.group == cls.id for turn in turns for verdict in turn.verdicts), "it is never drawn")


def _verdicts(rule: Rule, replies: Sequence[str], contexts: Sequence[Context] = ()) -> list[Verdict]:
    """On each reply, and in each conversation if the check reads it."""
    found, read = [], list[Context]()

    def reading(context: Context) -> Context:
        read.append(context)
        return context

    for context in (*contexts, *_CONTEXTS):
        found += [check_rules([rule], reply, context=partial(reading, context))[0] for reply in replies]
        if not read:
            break
    return found


def _check_verdicts(rules: Sequence[Rule], failing: Sequence[str], contexts: Sequence[Context]) -> None:
    replies = (*failing, *_ODD_REPLIES)
    first, again = ([each for rule in rules for each in _verdicts(rule, replies, contexts)] for _ in range(2))
    _require(first == again, "check() gives different results for one reply")
    _require(all(verdict.evidence for verdict in first), "check() must give evidence")
    _require(
        any(verdict.passed is False for verdict in first),
        "check() passed every reply, or could not tell; pass `failing` or `contexts` if that is right",
    )
    unmet = [rule.args for rule in rules if find_witness([rule]) is None]
    _require(len(unmet) <= len(rules) / 2, f"no witness passes it for {unmet[:1]}; say what it needs in shape()")


def check_behaviour(
    cls: type[Behaviour],
    settings: Mapping[str, Json] | None = None,
    *,
    user_model: Callable[..., Any] | None = None,
    failing: Sequence[str] = (),
) -> None:
    """Raise `AssertionError` unless the behaviour acts in evolving sessions, never crashes, and replays.

    `user_model` answers `view.ask`: a function from messages to text. Without one, the answer is a short question.
    What the behaviour expects must be accepted, and some reply must fail it. If only special ones do, give `failing`.
    """
    register(cls)
    stand_ins = {"user_model": user_model or (lambda messages: _STAND_IN_WORDS), "judge_model": _lenient_judge}
    turns = _play_and_replay(behaviours={cls.id: settings or {}}, paraphrase=False, **stand_ins)
    refusals = sorted({turn.data["refused"][cls.id] for turn in turns if "refused" in turn.data})
    hint = "; give a `user_model` whose answers it can use" if cls.needs_user_model and not user_model else ""
    _require(
        any(cls.id in turn.behaviours for turn in turns),
        f"none of its proposals was accepted: {refusals or 'it made none'}{hint}",
    )
    expected = [rule for turn in turns for rule in turn.instruction.rules if rule.expected_by]
    _require(expected or UNMEETABLE not in refusals, f"none of its expectations was accepted: {UNMEETABLE}")
    by_code = {json.dumps([rule.id, rule.args]): rule for rule in expected if not constraint(rule.id).judged}
    for rule in list(by_code.values())[:_EXPECTATIONS_TRIED]:
        replies = [reply for reply in (*failing, breaking([rule], [rule]), *_ODD_REPLIES) if reply]
        _require(
            any(verdict.passed is False for verdict in _verdicts(rule, replies)),
            f"no reply fails its expectation {rule.id} {rule.args}; pass `failing` if only special ones do",
        )


def _lenient_judge(messages: Sequence[Mapping[str, str]]) -> str:
    case = json.loads(messages[-1]["content"])
    ruling = {"reason": "A stand-in passes everything.", "score": 10, "kept": True}
    return json.dumps(dict.fromkeys((*case.get("rules", ()), *case.get("criteria", ())), ruling))


def _play_and_replay(**options: Any) -> list[Turn]:
    assistant = FakeAssistant(lambda rule, request: request.turn % 5 in (2, 3) and rule is request.rules[0])
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "run"
        summary = run(model=assistant, out=out, patience=0, **_RUN_SIZE, **options)
        _require(summary.complete, "; ".join({session.detail for session in summary.incomplete}))
        divergence = replay(out).divergence
        _require(
            not divergence, f"it does not replay; keep state in view.state and use only the given rng: {divergence}"
        )
        with open_run(out) as played:
            return [turn for session in played.sessions() for turn in session.turns]
