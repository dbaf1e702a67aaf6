"""Template markers that are still in a system prompt. The app fills them in before it sends it, and we cannot."""

import re

_CODE = re.compile(r"^[ \t]*(```|~~~)[ \t]*[\w+#-]*[ \t]*\n.*?^[ \t]*\1|`[^`\n]+`", re.MULTILINE | re.DOTALL)
_NAME = r"[^\W\d]\w{0,60}(?:[.-]\w{1,60}|\[['\"]?\w{1,60}['\"]?\]){0,6}"
_TEMPLATE_TAG = rf"""
    \{{%[-+]?\s*[a-z]+\b[^{{}}\n]{{0,120}}%\}}                               # Jinja's or Liquid's statement
  | \{{\{{[-~]?[ ]*(?:[#/][ ]*{_NAME}[^{{}}\n]{{0,80}}                       # Handlebars' block
      | [$.]?{_NAME}(?:[ ]{_NAME}){{0,3}}(?:\(\))?[ ]*(?:\|[^{{}}\n]{{1,80}})?  # a variable, perhaps with filters
    )[-~]?\}}\}}
"""
# A brace after a word, a slash or a backslash is part of LaTeX, a URL's pattern or a regular expression.
_FIELD = rf"""
    (?<![A-Za-z0-9_/\\^}}{{$])\$?\{{(?!.\}}){_NAME}(?:![rs]|:[\d.,<>]{{1,6}}[dfs%]?)?\}}   # str.format's, or a shell's
  | %\({_NAME}\)s
"""
_IN_ANY_TEXT, _IN_PROSE = re.compile(_TEMPLATE_TAG, re.VERBOSE), re.compile(f"{_TEMPLATE_TAG}|{_FIELD}", re.VERBOSE)
_FENCED_PROGRAM = re.compile(r"\s*(?:```|~~~)[ \t]*(?!(?:text|txt|markdown|md|json|xml|yaml)\b)\w", re.IGNORECASE)
_MOST_SHOWN = 8


def placeholders_in(prompt: str) -> list[str]:
    """In code, braces are the code's own. A fence with no language holds data, which a template may fill in too."""

    def without_code(code: re.Match[str]) -> str:
        is_data = code[1] and not _FENCED_PROGRAM.match(code[0])
        return " ".join(_IN_ANY_TEXT.findall(code[0])) if is_data else " "

    return list(dict.fromkeys(_IN_PROSE.findall(_CODE.sub(without_code, prompt))))


def placeholder_note(prompt: str) -> str:
    """Empty if there are none."""
    if not (found := placeholders_in(prompt)):
        return ""
    more = f" and {len(found) - _MOST_SHOWN} more" if len(found) > _MOST_SHOWN else ""
    return (
        f"The system prompt has unfilled placeholders, which are sent as they stand: {', '.join(found[:_MOST_SHOWN])}"
        f"{more}. If your app fills them in, give the prompt as the model gets it."
    )
