"""Public helpers for tests: a fake assistant, and conformance checks for plugins."""

from attrition.testing._cases import assert_case
from attrition.testing._conformance import check_behaviour, check_constraint
from attrition.testing._fake import FakeAssistant

__all__ = ["FakeAssistant", "assert_case", "check_behaviour", "check_constraint"]
