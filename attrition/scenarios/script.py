"""A script that can be built again from what its run stores."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from attrition.agents.behaviours.base import Behaviour
from attrition.core.errors import InputError
from attrition.core.files import validate
from attrition.core.records import Json
from attrition.core.registry import lookup
from attrition.graph.baseline import BASELINE
from attrition.graph.script import Script
from attrition.scenarios.plans import Plan
from attrition.scenarios.tools import world_of


class ScenarioScript(Script):
    behaviour_kinds: ClassVar[tuple[str, ...]] = ()
    """A behaviour takes part if it lists one of these in `scenarios`. By default, the id of the run's kind."""
    own_behaviours: ClassVar[tuple[type[Behaviour], ...]] = ()
    """Those whose id means another behaviour in other kinds of run."""

    def __init__(self, plan: Plan[Any]) -> None:
        self.settings: Any = plan.settings
        self.baseline = plan.inputs.get(BASELINE, {})
        self.world = world_of(plan)
        kinds = self.behaviour_kinds or (plan.kind,)
        own = {cls.id: cls for cls in self.own_behaviours}
        self.behaviours = [
            _behaviour(own.get(name) or lookup(Behaviour, name), options, kinds, self.settings.user.given)
            for name, options in self.settings.behaviours.items()
        ]
        self.untrusted = plan.inputs.get("controls", {}).get("doubts", {})
        self.paraphrases: bool = self.settings.user.given and self.settings.paraphrase

    def sessions(self) -> Sequence[int]:
        return range(self.settings.sessions)


def _behaviour(
    cls: type[Behaviour], options: Mapping[str, Json], kinds: Sequence[str], has_user_model: bool
) -> Behaviour:
    name = cls.id
    if not {*kinds}.intersection(cls.scenarios):
        raise InputError(f"the behaviour {name!r} is for {' and '.join(cls.scenarios)} runs, not {kinds[0]} runs")
    if cls.needs_user_model and not has_user_model:
        raise InputError(f"the behaviour {name!r} is played by a model: give --user-model")
    settings = validate(cls.Settings, options, f"behaviours.{name}")
    if unknown := [key for key in options if key not in cls.Settings.model_fields]:
        raise InputError(f"behaviours.{name}: unknown setting {unknown[0]!r}")
    try:
        return cls(settings)
    except (Exception, SystemExit) as error:
        raise InputError(f"the plugin behaviour {name!r} failed to start: {error!r}") from None
