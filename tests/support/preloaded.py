"""What the process that `forking` forks from has imported. Most commands that play need it."""

import gc
from importlib import import_module

gc.disable()
for name in (
    "attrition.cli",
    "attrition.runner.launching",
    "attrition.scenarios.evolif.kind",
    "attrition.audit.kind",
    "attrition.models.targets.simulator_model",
    "genai_prices.data",
):
    import_module(name)
gc.freeze()
gc.enable()
