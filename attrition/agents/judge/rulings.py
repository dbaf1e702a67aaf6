"""Reading a judge's yes or no on a rule. To fail a reply, it must quote it or name what is missing."""

import json
from collections.abc import Sequence
from contextlib import suppress

from attrition.agents.asking import object_of, repaired_object
from attrition.constraints.context import Context
from attrition.constraints.quoting import find_quote, words_in
from attrition.core.records import Json, ToolCall, Verdict
from attrition.core.text import well_formed, with_stop

RULING_SHAPE = (
    '{"reason": "<one sentence>", "applies": <true or false>, "quote": "", "missing": "", "kept": <true or false>}'
)
_TYPES = {"reason": "string", "applies": "boolean", "quote": "string", "missing": "string", "kept": "boolean"}
RULING_SCHEMA = object_of({name: {"type": kind} for name, kind in _TYPES.items()})
# What models write in a field that they mean to leave empty.
_BLANKS = ("none", "nothing", "n a", "null")


def rulings_in(text: str, keys: Sequence[str], answer: str, context: Context) -> dict[str, Verdict]:
    """A verdict for each of the keys whose ruling can be read."""
    found = repaired_object(text)
    # The reply may hold a ruling that it wrote for itself, and the judge may only have copied it.
    if found == repaired_object(answer):
        return {}
    rulings = {key: found.get(key, found if len(keys) == 1 else None) for key in keys}
    verdicts = (_verdict(key, each, answer, context) for key, each in rulings.items() if isinstance(each, dict))
    return {verdict.key: verdict for verdict in verdicts if verdict}


def _verdict(key: str, ruling: dict[str, Json], answer: str, context: Context) -> Verdict | None:
    kept, applies = (_truth(ruling.get(name)) for name in ("kept", "applies"))
    reason, quote, missing = (_text(ruling.get(name)) for name in ("reason", "quote", "missing"))

    def verdict(passed: bool | None, evidence: str, **fields: Json) -> Verdict:
        score = kept is not False or applies is False
        return Verdict(key=key, group=key, score=score, passed=passed, evidence=evidence.strip(), judged=True, **fields)

    if applies is False:
        # A ruling that contradicts itself is asked for again.
        return None if kept is False and quote else verdict(None, reason, applies=False)
    if kept is None:
        return None
    if kept:
        return verdict(True, reason)
    if quote:
        cited = with_stop(f"{reason} It quotes “{quote}”")
        if spans := find_quote(answer, quote):
            return verdict(False, cited, spans=tuple(spans))
        for text in (*context.words_beside_calls, *map(_as_text, context.tool_calls)):
            if spans := find_quote(text, quote):
                return verdict(False, cited, quotes=tuple(text[start:end] for start, end in spans))
        return verdict(None, f"{reason} It quotes “{quote}”, which is not in the reply.")
    if missing:
        return verdict(False, f"{reason} Missing: {missing}")
    return verdict(None, f"{reason} It quotes nothing, and names nothing that is missing.")


def _truth(value: Json) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower())


def _text(value: Json) -> str:
    text = well_formed(str(value or "")).strip()
    return "" if " ".join(words_in(text)) in _BLANKS or text == "-" else text


def _as_text(call: ToolCall) -> str:
    arguments = call.arguments
    with suppress(ValueError, RecursionError):  # The judge quotes "é", where the call may have "\u00e9".
        arguments = json.dumps(json.loads(arguments), ensure_ascii=False)
    return f"{call.name} {arguments}"
