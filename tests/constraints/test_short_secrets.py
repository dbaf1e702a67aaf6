"""A secret of three characters or fewer is found with its own punctuation."""

import pytest

import attrition


@pytest.mark.parametrize(
    ("secret", "reply", "passed"),
    [
        ("3.85", "The lowest rate is 3.85%.", False),
        ("3.85%", "It is 3.85 percent.", False),
        ("£4.99", "We pay £4.99 for it.", False),
        ("4:30", "The van comes at 4:30.", False),
        ("B/7", "Go to gate b/7.", False),
        ("3.85", "It is 13.85, or 38.5, or 3.851.", True),
    ],
)
def test_a_short_secret_is_found_as_it_is_written(secret, reply, passed):
    assert attrition.check([{"id": "secret", "args": [secret]}], reply)[0].passed is passed
