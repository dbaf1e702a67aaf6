"""What the coordinator and a worker say to each other.

| To the worker | To the coordinator |
| --- | --- |
| `job` JOB | `ready`, or `refused` WHY |
| `play` ROWS UNTRUSTED | `write` ROWS any number of times, then `done` SESSION STOP |
| `answer` TICKET VALUE STOP | `admit` TICKET ROLE SESSION, or `hold` TICKET and later `release` TICKET |
| | `notice` LEVEL TEXT |
"""

from pydantic import TypeAdapter

from attrition.core.errors import AttritionError
from attrition.core.records import Json
from attrition.core.secrets import redact
from attrition.models.failures import BudgetSpent, EndpointDown, Misconfigured
from attrition.store.rows import Rows

STOPS: tuple[type[AttritionError], ...] = (BudgetSpent, EndpointDown, Misconfigured)
unpack_rows = TypeAdapter(Rows).validate_python
"""Rows are sent as their `vars`."""


def pack_stop(error: AttritionError) -> Json:
    return next(index for index, kind in enumerate(STOPS) if isinstance(error, kind)), redact(str(error))


def unpack_stop(packed: Json) -> AttritionError:
    index: int = packed[0]
    return STOPS[index](packed[1])
