"""A constraint: use exactly so many hashtags.

attrition run --model MODEL --plugin examples/hashtags.py
"""

import re

from pydantic import BaseModel, PositiveInt

from attrition import Check, Constraint, Draft, Draw, Reading, register


@register
class Hashtags(Constraint):
    id = "hashtags"

    class Args(BaseModel):
        count: PositiveInt

    def draw(self, draw: Draw) -> dict[str, int]:
        return {"count": draw.rng.randint(2, 5)}

    def wordings(self, args: dict[str, int]) -> list[str]:
        return [f"add exactly {args['count']} hashtags", f"work in exactly {args['count']} hashtags"]

    def check(self, args: dict[str, int], reading: Reading) -> Check:
        spans = [match.span() for match in re.finditer(r"(?<!\w)#\w+", reading.text)]
        return Check(len(spans) == args["count"], f"found {len(spans)} hashtags, wanted {args['count']}", spans)

    def shape(self, args: dict[str, int], draft: Draft) -> None:
        draft.include += ["#tag"] * args["count"]
