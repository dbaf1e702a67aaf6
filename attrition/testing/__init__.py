"""Public helpers for tests: a fake assistant, and conformance checks for plugins."""

from attrition.testing._conformance import check_behaviour, check_constraint
from attrition.testing._fake import FakeAssistant

__all__ = ["FakeAssistant", "check_behaviour", "check_constraint"]
