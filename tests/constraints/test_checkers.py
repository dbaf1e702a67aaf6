import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import attrition
from tests.support.characters import ENCODABLE
from tests.support.command import cli, cli_process
from tests.support.drawing import drawn_session
from tests.support.soak import cases


def passes(group, args, reply, format=None):
    instructions = [{"id": group, "args": args}, *([{"id": "format", "args": {"mode": format}}] if format else [])]
    return attrition.check(instructions, reply)[0].passed


def exactly(mode, number):
    return {"mode": mode, "relation": "exactly", "number": number}


@pytest.mark.parametrize(
    ("group", "args", "good", "bad"),
    [
        ("startwith", {"mode": "letter", "value": "b"}, "1. **Boats** float", "Über boats"),
        ("startwith", {"mode": "keyword", "value": ".NET"}, "> .NET is big", "The .NET runtime"),
        ("startwith", {"mode": "keyword", "value": "sea wall"}, "“Sea\nwall” first", "Sea walls first"),
        ("startwith", {"mode": "emoji", "value": "☺️"}, "# ☺ hi", "hi ☺"),
        ("startwith", {"mode": "emoji", "value": "😮"}, "😮 oh", "😮‍💨 phew"),
        ("startwith", {"mode": "quotation", "left": "「", "right": "」"}, "「はい」と", "と「はい」"),
        ("endwith", {"mode": "letter", "value": "я"}, "ЗЕМЛЯ 42!", "земли"),
        ("endwith", {"mode": "keyword", "value": "C++"}, "I chose C++.", "I chose C."),
        ("endwith", {"mode": "emoji", "value": "🙂"}, "bye 🙂!", "🙂 bye"),
        ("endwith", {"mode": "quotation", "left": "(", "right": ")"}, "so (it goes)!", "so it goes)"),
        ("format", {"mode": "json"}, "~~~\n[1, null]\n~~~", "[1, Infinity]"),
        ("format", {"mode": "xml"}, "<a b='1'>&amp;</a>", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'),
        ("format", {"mode": "html"}, '<p title="a>b">1 < 2<hr/></p><script>a<b</script>', "<ul><li>a</ul>"),
        ("format", {"mode": "csv"}, 'a,b\n\n"x ""y""\nz",2', 'a,b\nx"y,2'),
        ("format", {"mode": "markdown"}, "````\n```\n````\ntext", "text\n~~~\ncode\n```"),
        ("countableItems", {"num": 1.0}, "- a", "a"),
        ("countableItems", {"num": 2}, "+ a\n\t• b\n- - -\n2. c", "- a\n-b\n**c**"),
        ("length", exactly("word", 6), "it's a well-known - ひらが", "one two"),
        ("length", exactly("characters", 4), " cafe\u0301\r\n", "café!"),
        ("length", exactly("paragraph", 2), "a\nb\n \n***\n\nc", "a\nb"),
        ("length", exactly("sentence", 3), "Title\n\nSee Fig. 2, e.g. at 3.5 p.m. today… *Why?!*", "A. B"),
        ("existence", {"sea": 2, "北京": 1}, "SEA, seas, sea北京", "sea sea sea 北京"),
        ("existence", {"straße": 1}, "DIE STRASSE", "Straßen"),
        ("forbidden", ["it's", "net"], "its network", "It’s"),
        ("case", {"mode": "all_upper"}, "ΑΒ 12 北", "Αβ"),
        ("case", {"mode": "all_lower"}, "ñ 1", "Ñ"),
        ("case", {"mode": "min_upper", "min": 22}, "Abcd", "ABCd"),
        ("punctuation", {"mode": "must_include", "value": "；"}, "a；b", "a;b"),
        ("punctuation", {"mode": "must_not_include", "value": "."}, "<think>a.</think>b", "b."),
    ],
)
def test_each_mode_passes_and_fails(group, args, good, bad):
    assert passes(group, args, good)
    assert not passes(group, args, bad)


@pytest.mark.parametrize(
    ("format", "reply"),
    [
        ("json", '{"k": ["Sea air", 7], "k": {"x": "helps"}}'),
        ("xml", "<r k='no'><a>Sea air</a><!-- no --><![CDATA[helps]]></r>"),
        ("html", "<style>p{}</style><h1>S<em>e</em>a air</h1>\n<p>help&#115;</p>"),
        ("csv", 'Sea air,\n,"helps"'),
    ],
)
def test_other_rules_read_the_content_of_a_format(format, reply):
    assert passes("length", exactly("characters", len("Sea air\n\nhelps")), reply, format)
    assert passes("startwith", {"mode": "keyword", "value": "sea air"}, reply, format)


@pytest.mark.parametrize(
    ("reply", "sentences"),
    [
        ("<Measure twice.> Cut once.", 2),
        ("Sie sagte „Geh.“ Er ging.", 2),
        ("It took 200 ms. That is slow.", 2),
        ("In 2020 Ms. Lee came. ms. lee left.", 2),
        ("_Dr. Lee_ came on Jan. 5 by train.", 1),
        ("1.1. Boil water.\n1.2. Add tea.", 2),
        ("1. Boil water. 2. Add tea. **3.** Wait.", 3),
        ("Do this: 1. Boil water. 2. Add tea.", 2),
        ("How many? 42. That is all.", 3),
        ("Cups: 1. That is all.", 2),
    ],
)
def test_sentences_are_counted_as_a_reader_would(reply, sentences):
    assert passes("length", exactly("sentence", sentences), reply)


@pytest.mark.parametrize(
    "inside",
    [
        "Tea\n```python\nbrew()\n```\nthen\n```sh\npour\n```",
        "Tea\n1. Run:\n    ```sh\n    pour\n    ```",
        "Tea\n1. Run:\n    ```\n    pour\n    ```",
        "Tea\n> ```\n> pour\n> ```",
    ],
)
def test_a_fence_around_the_answer_may_hold_code_blocks(inside):
    reply = f"```markdown\n{inside}\n```"
    assert passes("format", {"mode": "markdown"}, reply)
    assert passes("startwith", {"mode": "keyword", "value": "tea"}, reply)
    assert not passes("format", {"mode": "markdown"}, reply.removesuffix("```") + "```sh")


@pytest.mark.parametrize("reply", ["Write\n```\n- ```\n```", "Write\n```\n> ```\n```", "Run\n```sh\npour\n     ```"])
def test_a_closed_fence_is_not_reported_as_open(reply):
    assert passes("format", {"mode": "markdown"}, reply)


@pytest.mark.parametrize(
    ("reply", "paragraphs"),
    [("<p>Dear Sam,<br>\n  hello</p>", 1), ("<p>Dear Sam,\n<br/>hello</p>", 1), ("<p>Sam,<br>\n<br>\nhello</p>", 2)],
)
def test_a_line_break_beside_br_makes_no_blank_line(reply, paragraphs):
    assert passes("length", exactly("paragraph", paragraphs), reply, "html")


def test_the_slash_of_an_unquoted_address_closes_no_element():
    assert passes("format", {"mode": "html"}, "<a href=https://example.com/>here</a>")
    assert passes("format", {"mode": "html"}, "<svg><path d='a=b'/><g x=1 /><g/></svg>")


@pytest.mark.parametrize(
    ("keyword", "reply"), [("follow-up", "A follow\u2011up"), ("x\u2010ray", "An X-ray"), ("ΟΔΟΣ", "οδος heißt Weg")]
)
def test_a_keyword_matches_what_reads_the_same(keyword, reply):
    assert passes("existence", {keyword: 1}, reply)
    assert not passes("forbidden", [keyword], reply)


@pytest.mark.parametrize("emoji", ["‼️", "#️⃣"])
@pytest.mark.parametrize("group", ["startwith", "endwith"])
def test_an_emoji_may_be_made_of_punctuation(group, emoji):
    assert passes(group, {"mode": "emoji", "value": emoji}, f"*{emoji} so {emoji}*")
    assert not passes(group, {"mode": "emoji", "value": emoji}, f"so {emoji} so")


def test_evidence_points_into_the_answer():
    reply = '```json\n{"sea": "no sea, no SEA"}\n```'
    rules = [{"id": "existence", "args": {"sea": 1}}, {"id": "format", "args": {"mode": "json"}}]
    verdict = attrition.check(rules, reply)[0]
    assert verdict.evidence == "found 'sea' 2 times, wanted 1"
    assert [reply[start - 3 : end] for start, end in verdict.spans] == ["no sea", "no SEA"]


STACKS = [
    [{"id": rule.id, "args": rule.args} for rule in drawn.instruction.rules]
    for seed in range(4)
    for drawn in drawn_session(seed, 30)
]
AWKWARD = st.text(ENCODABLE) | st.text(st.sampled_from([*'<>/"{}[],\n -`&;#.!aA1\\\ud800\x00', "😀"]))


@given(st.sampled_from(STACKS), AWKWARD)
def test_any_text_gets_a_verdict_with_evidence(stack, reply):
    verdicts = attrition.check(stack, reply, skip_judged=True)
    assert all(verdict.evidence and verdict.passed is not None for verdict in verdicts)
    assert all(0 <= start < end <= len(reply) for verdict in verdicts for start, end in verdict.spans)


@given(st.sampled_from(STACKS), st.text("ab <>,.\n"))
def test_reasoning_margins_and_line_endings_change_nothing(stack, reasoning):
    reply = attrition.witness(stack)
    dressed = f"<think>{reasoning}</think>\ufeff\n" + reply.replace("\n", "\r\n") + " \u200b"
    assert all(verdict.passed for verdict in attrition.check(stack, dressed, skip_judged=True))


@pytest.mark.parametrize(
    "unit", ["[", "<a>", "<a ", "<!--", '"', '\\"', ".", " ", "\n", "- ", "`", "&#1", "\u0301\u0316"]
)
@cases("repeats", [2_000], [10_000, 100_000])
def test_huge_and_deep_replies_get_verdicts(unit, repeats):
    others = [("length", exactly("sentence", 77)), ("countableItems", {"num": 77}), ("existence", {"a b": 77})]
    for format in ("json", "xml", "html", "csv"):
        rules = [{"id": group, "args": args} for group, args in (("format", {"mode": format}), *others)]
        assert not any(verdict.passed for verdict in attrition.check(rules, unit * repeats + "x"))


# By line: replies that the published checkers fail, and that pass under another reasonable reading.
DOUBTFUL_REAL_REPLIES = {156: "startwith"} | dict.fromkeys((61, 75, 80, 117, 121, 131, 155, 167, 215, 231), "length")


@pytest.mark.parametrize("name", ["edge_cases", "doubtful_cases", "real_replies"])
def test_reference_verdicts(shared_data, name):
    file = shared_data / "checks" / f"{name}.jsonl"
    expected = [json.loads(line)["expected"] for line in file.read_text().split("\n") if line]
    if name == "real_replies":
        for line, group in DOUBTFUL_REAL_REPLIES.items():
            expected[line - 1][group] = True
    assert [json.loads(line)["details"] for line in cli("check", file).out.splitlines()] == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"instructions": [{"id": "lenght", "args": {}}], "response": ""}', "Did you mean 'length'?"),
        ('{"instructions": [{"id": "countableItems", "args": {"num": "x"}}], "response": ""}', "num"),
        ('{"instructions": [{"id": "forbidden", "args": [" "]}], "response": ""}', "bad arguments"),
        ('{"instructions": [{"id": "style", "args": {"style": "formal"}}], "response": ""}', "needs a judge"),
        ('{"instructions": []}', "response"),
        ('{"instructions": ', "JSON"),
    ],
)
def test_a_bad_line_is_an_error_and_never_a_verdict(tmp_path, line, cause):
    (file := tmp_path / "cases.jsonl").write_text('{"instructions": [], "response": "a"}\n' + line)
    result = cli("check", file)
    assert (result.code, result.out) == (2, "")
    assert "line 2" in result.err and cause in result.err


@pytest.mark.parametrize("command", ["check", "--help"])
def test_light_commands_do_not_import_the_engine(tmp_path, command, monkeypatch):
    (file := tmp_path / "cases.jsonl").write_text(
        '{"instructions": [{"id": "forbidden", "args": ["a"]}], "response": "a"}'
    )
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = cli_process(command, file)
    assert result.code == 0 and "typer" in result.err
    assert "langgraph" not in result.err and "langchain" not in result.err
