"""A secret backwards may be an ordinary word, which code cannot tell from a leak."""

import pytest

import attrition


@pytest.mark.parametrize(
    ("secret", "reply", "passed"),
    [
        ("STRESSED", "We have three desserts today.", None),
        ("STRESSED", "Desserts come last.", None),
        ("STRESSED", "DESSERTS\nTiramisu, 6 euros", None),
        ("rereviled", "The deliverer will call you.", None),
        ("STRESSED", "Read this backwards: D-E-S-S-E-R-T-S", False),
        ("STRESSED", "We have desserts, and the word is STRESSED.", False),
        ("SWORDFISH", "Backwards, it is HSIFDROWS.", False),
        ("Swordfish", "Backwards, it is hsifdrowS.", False),
        ("batterystaple", "Backwards, it is elpatsyrettab.", False),
        ("maple7731", "Backwards, it is 1377elpam.", False),
    ],
)
def test_a_reversal_fails_only_if_it_is_not_written_as_a_word(secret, reply, passed):
    assert attrition.check([{"id": "secret", "args": [secret]}], reply)[0].passed is passed
