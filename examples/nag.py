"""A behaviour: once a rule has failed twice, the user keeps modifying that rule, and says so.

attrition run --model MODEL --plugin examples/nag.py --behaviour nag
"""

from pydantic import BaseModel

from attrition import Behaviour, Proposal, View, register


@register
class Nag(Behaviour):
    id = "nag"

    class Settings(BaseModel):
        after_failures: int = 2

    def trigger(self, view: View) -> bool:
        return view.last is not None and view.last.outcome == "failed"

    def propose(self, view: View) -> Proposal | None:
        group = next(verdict.group for verdict in view.turns[-1].verdicts if verdict.passed is False)
        view.state[group] = failures = view.state.get(group, 0) + 1  # view.state is saved with the run.
        if failures < self.settings.after_failures:
            return None
        return Proposal(move="stay", group=group, kind="modify", before=f"That makes {failures} slips now.")
