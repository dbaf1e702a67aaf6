"""User behaviours: optional graph nodes that propose, while the trackers decide."""

from attrition.agents.behaviours import builtin, improvise, probes  # noqa: F401 - importing registers them
