"""What people add to JSON by hand: comments, and a comma after the last item."""

import regex

# An open string ends with its line, and an open comment with the file, so no text is scanned twice.
_PAST_STRING = r'"(?:[^"\\\n]++|\\[^\n])*+"?(*SKIP)(*FAIL)'
# Right after a quote, a mark is more likely text whose quotes were not escaped: "Use "#tag" here".
_COMMENT = regex.compile(rf'{_PAST_STRING}|(?<!")(?:(?:#|//)[^\n]*+|/\*(?s:.*?)(?:\*/|\Z(*SKIP)(*FAIL)))')
# A comma with no item before it may stand for a lost one.
_LAST_COMMA = regex.compile(rf"{_PAST_STRING}|[\[{{,]\s*+,(*SKIP)(*FAIL)|,(?=\s*+[\]}}])")


def strict_json(text: str) -> str:
    """The text with spaces in their place, so that all else keeps its line and column."""
    text = _COMMENT.sub(lambda comment: "\n".join(" " * len(line) for line in comment[0].split("\n")), text)
    return _LAST_COMMA.sub(" ", text)
