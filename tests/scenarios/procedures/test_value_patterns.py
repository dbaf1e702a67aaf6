import re
from random import Random

from attrition.scenarios.procedures.cases import draw_value
from attrition.scenarios.procedures.schema import Fact


def test_a_backslash_keeps_a_mark_as_it_is():
    value = draw_value(Fact(type="text", pattern=r"\#W###-?\?\\#\n"), None, Random(1))
    assert re.fullmatch(r"#W\d{3}-[A-Z]\?\\\d\\n", value)
