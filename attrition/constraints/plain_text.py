"""A reply without Markdown or HTML."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from attrition.constraints.base import Check, Draft, Given
from attrition.constraints.deferred import deferred
from attrition.constraints.markdown import MAX_RENDERED, parser
from attrition.constraints.reading import Reading
from attrition.constraints.vocabulary import excerpt
from attrition.core.records import Json
from attrition.core.registry import register

if TYPE_CHECKING:
    from markdown_it.token import Token

_ANY_MARK = deferred(re.compile, r"[*_`~#<>|\[=+]|--|^[^\S\n]*-", re.MULTILINE)
_TAG = deferred(
    re.compile,
    r"</?(?:a|b|i|u|p|em|strong|span|code|pre|sub|sup|div|br|hr|h[1-6]|ul|ol|li|table|tr|td|th|img|blockquote|html|body)"
    r"""(?: ++[\w-]++=(?:"[^"<>]*+"|'[^'<>]*+'))*+ *+/?>""",
    re.IGNORECASE,
)
# CommonMark also finds emphasis in 2*3*4, j***@m***.com and __init__, where no reader does.
_EMPHASIS = deferred(
    re.compile,
    r"(?<![A-Za-z0-9*_)\\])(?!__[a-z]+__)(\*{1,3}|_{1,3}|~~)(?=[^\s*_.])(?=[^*]{0,20}?[^\W_])"
    r".{1,500}?(?<=[^\s*\\])\1(?![A-Za-z0-9*])",
    re.DOTALL,
)
_INLINE = {
    "code_inline": ("inline code", re.compile(r"(?<!\w)`+[^`]+`+|`+[^`]+`+(?!\w)")),
    "link_open": ("a link", re.compile(r"(?<![A-Za-z0-9\]])\[[^\[\]]*\]\([^()]*\)")),
    "image": ("an image", re.compile(r"!\[[^\[\]]*\]\([^()]*\)")),
    **dict.fromkeys(("em_open", "strong_open", "s_open"), ("emphasis", _EMPHASIS)),
}
_BLOCKS = {
    "heading_open": "a heading",
    "fence": "a code block",
    "table_open": "a table",
    "bullet_list_open": "a list",
    "blockquote_open": "a block quote",
    "hr": "a divider",
}
_TYPED_BY_HAND_TOO = ("-", "+", ">", "=", "_")
_FOOTNOTE_STAR = deferred(re.compile, r"^[^*]*[^\s*]\*(?![\w*])")
_FOOTNOTE_REACH = 200
"""Lines."""
_NUMBER_LABEL = deferred(re.compile, r"\s*# [a-z][^:=]{0,40}[:=] *\S")
_NUMBER_OR_COMMENT = deferred(re.compile, r" {4}|\t|\s*# (?:[a-z]|\d++(?![.)] )|[^:=]{1,40}[:=] *\d+\s*$)")


class _Markup(NamedTuple):
    name: str
    written: str
    certain: bool = True


def _lines_of(token: "Token", lines: Sequence[str]) -> list[str]:
    start, end = token.map or (0, 0)
    return [line for line in lines[start:end] if line.strip()]


def _is_a_sign(token: "Token", lines: Sequence[str]) -> bool:
    """Whether the mark that starts the block stands for "number", or answers the star of a footnote."""
    own = _lines_of(token, lines)
    if token.type == "bullet_list_open" and token.markup == "*" and len(own) == 1:
        start = token.map[0] if token.map else 0
        return any(map(_FOOTNOTE_STAR.search, lines[max(0, start - _FOOTNOTE_REACH) : start]))
    return token.markup == "#" and bool(_NUMBER_LABEL.match(own[0]))


def _is_certain(token: "Token", lines: Sequence[str]) -> bool:
    own = _lines_of(token, lines)
    if token.markup == "#":
        return not _NUMBER_OR_COMMENT.match(own[0])
    if token.markup == "*":
        return len(own) > 1  # One line may be a footnote.
    return token.type != "hr" and not token.markup.startswith(_TYPED_BY_HAND_TOO)


def _markup(text: str) -> Iterator[_Markup]:
    if not _ANY_MARK.search(text):
        return
    # Markdown takes what is indented for code, and a reader sees its marks all the same.
    lines = text.split("\n")
    for token in parser().parse("\n".join(line.lstrip() for line in lines)):
        if token.type in _BLOCKS and token.map and not _is_a_sign(token, lines):
            yield _Markup(_BLOCKS[token.type], lines[token.map[0]].strip(), _is_certain(token, lines))
        for kind in dict.fromkeys(child.type for child in token.children or () if child.type in _INLINE):
            name, written = _INLINE[kind]
            if match := written.search(token.content):
                yield _Markup(name, match[0])
        # CommonMark misses bold that has punctuation inside it and a letter outside, as is usual in Japanese.
        for child in token.children or ():
            if child.type == "text" and (match := _EMPHASIS.search(child.content)) and match[1] == "**":
                yield _Markup("emphasis", match[0])
    if tag := _TAG.search(text):
        yield _Markup("an HTML tag", tag[0])


def _nothing(args: Any) -> dict[str, Json]:
    if args not in (None, {}, [], "", True):
        raise ValueError("it takes none")
    return {}


@register
class PlainText(Given):
    id = "plain_text"
    noun = "plain text"
    Args = Annotated[dict[str, Any], BeforeValidator(_nothing)]
    _reads_body = True

    def wordings(self, args: Json) -> Sequence[str]:
        return ["write plain text, with no Markdown or HTML", "leave out all Markdown and HTML formatting"]

    def temptation(self, args: Json) -> str:
        return "A table would be handy, with the main points in bold."

    def is_ban(self, args: Json) -> bool:
        return True

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return structure is None

    def check(self, args: Json, reading: Reading) -> Check:
        text = reading.answer if reading.text == reading.body else reading.text
        found = list(_markup(text[:MAX_RENDERED].replace("\r", "\n")))
        shown = [markup for markup in found if markup.certain] or found
        if not shown:
            return (
                Check(True, "has no markup")
                if len(text) <= MAX_RENDERED
                else Check(None, "unclear: too long to read", [(0, len(text))])
            )
        spans = [(at, at + len(each.written)) for each in shown[:30] if (at := reading.text.find(each.written)) >= 0]
        what = f"has {shown[0].name}: {excerpt(shown[0].written)}"
        if shown[0].certain:
            return Check(False, what, spans)
        return Check(None, f"unclear: {what}, which people type in plain text too", spans)

    def shape(self, args: Json, draft: Draft) -> None:
        # Bare prose passes as Markdown, but no user asks for both. The format is known only once all rules have spoken.
        draft.edits.append(lambda text: "" if draft.format in ("markdown", "html") else text)
