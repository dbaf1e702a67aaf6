"""Logs with a message in each row: which rows belong together, and in what order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from attrition.core.records import Json
from attrition.models.providers.dialects.fields import CONVERSATION_IDS, Broken, Fields, fields_of, first, label
from attrition.models.providers.dialects.messages import role_of

POSITION_KEYS = (
    *("message_index", "position", "sequence", "seq", "message_order", "index"),
    *("turn", "turn_index", "turn_number", "turn_id"),
)
TIME_KEYS = ("start_time", "timestamp", "created_at", "create_time", "sent_at", "created", "datetime", "time", "date")
_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y")
_NAMED_DATES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y", "%d-%b-%y")
_CLOCKS = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_SPELLINGS = (*(f"{date} {clock}" for date in (*_DATES, *_NAMED_DATES) for clock in _CLOCKS), *_CLOCKS)
_NOT_A_CONVERSATION = ("message", "turn", "parent", "request", "response", "trace", "span", "run", "call")

Row = tuple[int, Json]
"""A message, after its line."""


def moment(fields: Fields) -> tuple[Json, Json]:
    """What a record says of its place in a conversation: its position and its time."""
    time = first(fields, TIME_KEYS)
    if time is not None and time == fields.get("time"):
        # Without a colon it is how long something took.
        time = f"{label(fields, 'date')} {time}".strip() if ":" in str(time) else None
    return first(fields, POSITION_KEYS), time


def order_of(moments: Sequence[tuple[Json, Json]]) -> list[float] | None:
    """A number to sort each by, if all have a position or a time. Exports often put the newest first."""
    for values in zip(*moments, strict=True):
        if None in values or "" in values:
            continue
        with suppress(ValueError, TypeError, OverflowError):
            return [float(value) for value in values]
        with suppress(ValueError, TypeError):
            return [_seconds(datetime.fromisoformat(value)) for value in values]
        if readings := list(_local_times(values)):
            # 01/02 may be January or February. A conversation is short, so its times are the closer ones.
            return min(readings, key=lambda times: max(times) - min(times))
    return None


def _local_times(values: Sequence[Json]) -> Iterator[list[float]]:
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            yield [_seconds(datetime.strptime(str(value).replace(",", ""), spelling)) for value in values]


def _seconds(time: datetime) -> float:
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def conversations_in(rows: list[Row], name: str) -> Iterator[tuple[str, list[Row]]]:
    """Rows that share a conversation's id, or that all lack one, as named conversations."""
    if name:
        yield name, rows
    elif key := shared_id([message for _, message in rows]):
        groups: dict[str, list[Row]] = {}
        for row in rows:
            groups.setdefault(label(fields_of(row[1]), key), []).append(row)
        yield from groups.items()
    else:
        yield from (("", group) for group in _split_at_restarts(rows))


def has_several_conversations(messages: list[Json]) -> bool:
    return len({label(fields_of(message), *CONVERSATION_IDS) for message in messages} - {""}) > 1


def shared_id(messages: list[Json]) -> str | None:
    """An id under any other name, such as ticket_id: every row has one, and both sides use the same.

    None if no such id tells two conversations apart.
    """
    table, roles = list(map(fields_of, messages)), list(map(role_of, messages))
    keys = [key for key in table[0] if key.rpartition("_")[2] == "id" and not key.startswith(_NOT_A_CONVERSATION)]
    best, most = None, 1
    for key in keys:
        ids = [label(fields, key) for fields in table]
        asked = {each for each, role in zip(ids, roles, strict=True) if role == "user"}
        answered = {each for each, role in zip(ids, roles, strict=True) if role == "assistant"}
        # One customer can have several tickets, so the finer id wins.
        if all(ids) and answered and 2 * len(asked & answered) > len(answered) and len(asked) > most:
            best, most = key, len(asked)
    return best


def check_is_one_conversation(messages: list[Json]) -> None:
    """For rows with no id. A column such as `ticket` may be one, or may only name a topic."""
    table, roles = list(map(fields_of, messages)), list(map(role_of, messages))
    for key in table[0]:
        if key in (*POSITION_KEYS, *TIME_KEYS) or (key.startswith(_NOT_A_CONVERSATION) and key != "call_id"):
            continue
        speakers: dict[str, list[Json]] = {}
        for fields, role in zip(table, roles, strict=True):
            speakers.setdefault(label(fields, key), []).append(role)
        if len(speakers) > 1 and all(value and {"user", "assistant"} <= set(own) for value, own in speakers.items()):
            raise Broken(
                f"its rows have no id, but the column {key!r} may tell {len(speakers):,} conversations apart. If it"
                " does, rename it to conversation_id, and otherwise remove it"
            )


def _split_at_restarts(rows: list[Row]) -> Iterator[list[Row]]:
    """With no id, a conversation starts where the opening system prompt returns, or the numbering starts again."""
    opening = fields_of(rows[0][1])
    position, start = moment(opening)[0], 0
    for at in range(1, len(rows)):
        fields, before = fields_of(rows[at][1]), fields_of(rows[at - 1][1])
        prompt_returns = role_of(fields) == role_of(opening) == "system" and fields.get("content") == opening.get(
            "content"
        )
        if prompt_returns or (position is not None and moment(fields)[0] == position != moment(before)[0]):
            yield rows[start:at]
            start = at
    yield rows[start:]


def in_order(messages: list[Json]) -> list[Json]:
    """One conversation's messages."""
    moments = [moment(fields_of(message)) for message in messages]
    if (order := order_of(moments)) is None:
        if (time := moments[0][1]) and _answered(messages[::-1]) > _answered(messages):
            raise Broken(
                f"its rows seem out of order, and times such as {str(time)[:40]!r} cannot be read. Use ISO 8601"
            )
        return messages
    orders = [sorted(range(len(order)), key=order.__getitem__)]
    # A question and its answer may share a time. If the newest rows come first, the answer can stand above it.
    if order[0] > order[-1]:
        orders.append(sorted(range(len(order)), key=lambda at: (order[at], -at)))
    return max(([messages[at] for at in each] for each in orders), key=_answered)


def oldest_first(messages: list[Json]) -> list[Json]:
    """A conversation's own list stands as it is, unless its times show that it starts with the newest message."""
    times = order_of([(None, moment(fields_of(message))[1]) for message in messages])
    runs_backwards = times and times[0] > times[-1] and times == sorted(times, reverse=True)
    return messages[::-1] if runs_backwards else messages


def _answered(messages: list[Json]) -> int:
    roles = map(role_of, messages)
    return sum(pair == ("user", "assistant") for pair in pairwise(roles))
