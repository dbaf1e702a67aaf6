"""What the process that `forking` forks from has imported. Every command that plays needs it."""

import gc
from importlib import import_module

gc.disable()
for name in ("attrition.cli", "attrition.runner.launching", "attrition.scenarios.evolif.kind", "genai_prices.data"):
    import_module(name)
gc.freeze()
gc.enable()
