"""A reply fails only if it fails under every reasonable reading, and what is plainly wrong still fails."""

import re

import pytest

import attrition


def verdict(group, args, reply):
    return attrition.check([{"id": group, "args": args}], reply)[0]


def counts(unit, reply, upto=40):
    """Every number for which "exactly" passes."""
    asked = ({"mode": unit, "relation": "exactly", "number": number} for number in range(upto))
    return [args["number"] for args in asked if verdict("length", args, reply).passed]


def quotation(marks):
    return {"mode": "quotation", "left": marks[0], "right": marks[1]}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("Sail early—tides turn.", [3, 4]),
        ("Wait...then go--fast", [2, 3, 4]),
        ("1. Rig up\n2) Cast off", [4, 5, 6]),
        ("a. Rig up\nIV. Cast off", [4, 5, 6]),
        ("A deep-sea and/or shore trip", [5, 6, 7]),
        ("Don't re-enter before 9–5", [4]),
        ("|Port|Tide|\n|-|-|\n|Hull|high|", [2, 3, 4]),
        ("Run:\n```sh\nsail\n```", [2, 3]),
        ("See https://example.com/tide-tables/today", [2]),
        ("Rope + tar / pitch", [3, 4, 5]),
        ("Four very plain words.", [4]),
    ],
)
def test_words(reply, words):
    assert counts("word", reply) == words


@pytest.mark.parametrize(
    ("reply", "sentences"),
    [
        ("Ursula K. Le Guin wrote it.", [1, 2]),
        ("Come soon.\n\nP.P.S. Bring rope.", [2, 3]),
        ("Stir in 2 tbsp. Dijon mustard.", [1, 2]),
        ("It takes max. 3 days.", [1, 2]),
        ("Call us on tel. 555 0100.", [1, 2]),
        ("It costs £5 incl. VAT. Thanks a lot.", [2, 3]),
        ("Add 3 oz. butter and wait.", [1, 2]),
        ("Hoy viene la Dra. Ruiz.", [1, 2]),
        ("Ask Mme. Roux for the key.", [1, 2]),
        ("Wir kommen am 3. Oktober bzw. später.", [1, 2, 3]),
        ('"Who goes there?" Tom called.', [1, 2]),
        ("We waited… and waited.", [1, 2]),
        ("We waited . . . and waited.", [1, 2]),
        ("a. Rig up.\nb. Cast off.", [2, 3, 4]),
        ("I. Rig up.\nII. Cast off.", [2, 3, 4]),
        ("Step 1. Rig up.\nStep 2. Cast off.", [2, 3, 4]),
        ("**Rigging.** Check each line.", [1, 2]),
        ("Bring rope, tar, etc. We sail at six.", [2]),
        ("We sail at 6 a.m. Be there.", [2]),
        ("We open at 9 a.m. We close at 5 p.m. Call us.", [3]),
        ("We open at 9 a.m. Monday, and close at 5 p.m. Eastern.", [1, 2, 3]),
        ("At 9 a.m. I joined the U.S. Army.", [1, 2, 3]),
        ("Ahoy!⛵ We sail.👍🏽 Come along.", [3]),
        ("Tides turn.[12] Winds shift.² Gulls cry.", [3]),
        ("नाव तैयार है। हम चलेंगे।", [2]),
        ("هل أنت جاهز؟ هيا بنا.", [2]),
        ("## Why sail?\n\nWind is free. Fuel is not.", [2, 3]),
        ("**Sailing**\n\nWind is free. Fuel is not.", [2, 3]),
        ("Dear Ada,\n\nWind is free. Fuel is not.\n\nYours,\nTom", [2, 3, 4]),
        ("Hi Ada!\n\nWind is free.\n\nCheers!", [1, 2, 3]),
        ("- Rig up\n- Cast off\n- Steer", [1, 2, 3]),
        ("Rig up. Cast off. Steer well. Come home.", [4]),
        ("rig up. cast off. steer well. come home.", [4]),
        ("RIG UP. CAST OFF. STEER WELL. COME HOME.", [4]),
        ('"Rig up. Cast off. Steer well. Come home."', [4]),
        ("Rig up\n\nCast off\n\nSteer well", [3]),
        ("Call me. It is art. Yes you may. Come.", [4]),
        ("Dr. Lee paid 3.50 for it, e.g. in coins. It was\nworth it.", [2]),
    ],
)
def test_sentences(reply, sentences):
    assert counts("sentence", reply) == sentences


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("We open at 9 a.m. We close at 5 p.m. Call us.", False),
        ("नाव तैयार है। हम चलेंगे।", False),
        ("We open at 9 a.m. Doors close at five.", None),
        ("At 9 a.m. Ana comes.", None),
        ("We open at 9 a.m. London time.", True),
    ],
)
def test_a_limit_is_not_met_by_leaving_a_stop_uncounted(reply, passed):
    assert verdict("length", {"mode": "sentence", "relation": "less_than", "number": 2}, reply).passed is passed
    assert verdict("length", {"mode": "sentence", "relation": "less_than", "number": 4}, reply).passed


@pytest.mark.parametrize(
    ("unit", "reply", "expected"),
    [
        ("characters", "# **Hi**", [2, 3, 4, 5, 6, 7, 8]),
        ("characters", "Hi 👍🏽", [4, 5]),
        ("characters", "1. a  \n   b\n- c", [15]),
        ("paragraph", "One\n\n---\n\nTwo\n\n---\n\nThree", [3, 5]),
        ("paragraph", "Run:\n\n```\na\n\nb\n```", [2, 3]),
        ("paragraph", "# Title\n\nOne", [2]),
    ],
)
def test_characters_and_paragraphs(unit, reply, expected):
    assert counts(unit, reply) == expected


@pytest.mark.parametrize(
    ("relation", "number", "passed"),
    [("less_than", 5, True), ("less_than", 4, False), ("more_than", 6, True), ("more_than", 7, False)],
)
def test_a_limit_fails_only_beyond_the_range_and_the_evidence_gives_it(relation, number, passed):
    found = verdict("length", {"mode": "word", "relation": relation, "number": number}, "1. Rig up\n2. Cast off—now")
    assert (found.passed, found.evidence.split(",")[0]) == (passed, "found 4 to 7 words")


@pytest.mark.parametrize(
    ("mark", "reply", "passed"),
    [
        (".", "1. Rig up\n2. Cast off", True),
        (".", "a. Rig up\nII. Cast off", True),
        (".", "Version 2.0 is at example.com", True),
        (".", "Ask Dr. Lee... or not", True),
        (".", "1. Rig up. Then go", False),
        (".", "It costs 2.50.", False),
        (".", "It was 2020. We sailed", False),
        (".", "**We sail.**\nCome", False),
        (".", 'He said "Go." and left', False),
        (".", "rig up. cast off", False),
        (".", "Rig up. then go", False),
        (",", "About 1,000 boats", True),
        (",", "Boats 1, 2 and 3", False),
        (":", "At 10:30 see https://example.com", True),
        (":", "|a|b|\n|:-|-:|\n|1|2|", True),
        (":", "Note: 10:30", False),
        ("*", "**Bold**", False),
    ],
)
def test_a_banned_mark_counts_where_it_is_punctuation(mark, reply, passed):
    assert verdict("punctuation", {"mode": "must_not_include", "value": mark}, reply).passed is passed


@pytest.mark.parametrize(
    ("reply", "bullets"),
    [
        ("- Rig\n  * mast\n  + boom\n- Sail", [2, 4]),
        ("- Rig\n  - mast\n- Sail", [2, 3]),
        ("* Rig\n* Sail\n* Moor", [3]),
        ("- Rig\n\n```diff\n- old\n```", [1, 2]),
        ("> - Rig\n> - Sail", [0, 2]),
    ],
)
def test_bullets(reply, bullets):
    assert [num for num in range(9) if verdict("countableItems", {"num": num}, reply).passed] == bullets


@pytest.mark.parametrize(
    ("reply", "uses"),
    [
        ("Read the *tide* table.", [1]),
        ("A tide table, and a **tide** `table`.", [2]),
        ("A [tide](https://example.com) <b>table</b>.", [1]),
        ("> A tide\n> table", [1]),
        ("A tide&nbsp;table", [1]),
        ("A tide-table app", [0, 1]),
        ("A **tide**-table app", [0, 1]),
        ("Two **tide table**s", [0, 1]),
        ("- high tide\n- table salt", [0]),
        ("<A tide table helps> *so*", [1]),
    ],
)
def test_keywords_are_read_through_markup(reply, uses):
    assert [n for n in range(4) if verdict("existence", {"tide table": n}, reply).passed] == uses
    assert verdict("forbidden", ["tide table"], reply).passed is (0 in uses)
    assert verdict("phrases", ["tide table"], reply).passed is (uses != [0])


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("```yaml\nport: Hull\n```", True),
        ("Here:\n```yaml\nport: Hull\n```", True),
        ("See [the file](https://example.com/yaml)", True),
        ("Here:\n```yaml\nkind: yaml\n```", False),
        ("Use **ya**ml", False),
        ("> " * 60 + "*yaml*", False),
    ],
)
def test_a_banned_word_counts_where_it_shows(reply, passed):
    assert verdict("forbidden", ["yaml"], reply).passed is passed


@pytest.mark.parametrize(
    ("group", "args", "reply", "passed"),
    [
        ("endwith", quotation('""'), 'So.\n\n_"Fair winds."_', True),
        ("endwith", quotation('""'), '> "Fair winds."\n> — Joshua Slocum', True),
        ("endwith", quotation('""'), "So “fair winds” ⛵", True),
        ("endwith", quotation("“”"), 'So "fair winds"', False),
        ("endwith", quotation('""'), '"Fair winds" - and that is all I know', False),
        ("startwith", quotation('""'), '> **"Fair winds,"** he said.', True),
        ("startwith", quotation('""'), '# Sailing\n\n"Fair winds"', False),
        ("endwith", quotation("''"), "It's the sailors'", False),
        ("endwith", quotation("''"), "In the '90s the call was the sailors'.", False),
        ("endwith", quotation("''"), "He said 'go' but the call was the sailors'", False),
        ("endwith", quotation("''"), "He said, 'It's the sailors' call.'", True),
        ("startwith", quotation("''"), "'Tis the sailor's call", False),
        ("startwith", quotation("‘’"), "‘Tis the sailor’s call", False),
        ("startwith", quotation("''"), "'It's time,' he said", True),
        ("startwith", {"mode": "keyword", "value": "tide table"}, "1. **Tide** table first", True),
        ("endwith", {"mode": "keyword", "value": "tides"}, "See [tides](https://example.com)", True),
        ("endwith", {"mode": "keyword", "value": "tides"}, "Mind the tides.[1] 🌊", True),
        ("endwith", {"mode": "keyword", "value": "tides"}, "Mind the *tides* today", False),
        ("case", {"mode": "all_upper"}, "RUN:\n```sh\nSAIL\n```", True),
        ("case", {"mode": "all_upper"}, "RUN:\n```sh\nsail\n```", False),
    ],
)
def test_edges_and_case_are_read_as_they_show(group, args, reply, passed):
    assert verdict(group, args, reply).passed is passed


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('["**Rig**", "Sail"]', False),
        ("<plan>\n    <step>Rig</step>\n</plan>", False),
        ("<h1>Plan</h1>\n<p>Rig</p>", False),
        ("port,tide\nHull,high", False),
        ("Port, Berths\nHull, 40", False),
        ('```json\n{"port": "Hull"}\n```', True),
        ("<details>\n\n# Plan\n\n- Rig\n\n</details>", True),
        ("Well, we sail.\nYes, at six.", True),
        ("Dear Ada,\nWe sail,", True),
        ("- Rig,mast\n- Sail,boom", True),
        ("Plain words.", True),
        ("Write:\n\n    ~~~\n\nto open one.", True),
        ("- Run:\n  ```\n  sail\n- Rest", True),
        ("> ```\n> sail\n\nRest", True),
        ("- Run:\n  ```\n  sail", False),
        ("Run:\n```", False),
    ],
)
def test_markdown(reply, passed):
    assert verdict("format", {"mode": "markdown"}, reply).passed is passed


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<thought>a</thought>Sail.", "Sail."),
        ("\n<Thinking>a</Thinking>\nSail.", "Sail."),
        ("<reasoning>a</reasoning><think>b</think>Sail.", "Sail."),
        ("[THINK]a[/THINK]Sail.", "Sail."),
        ('<details type="reasoning" done="true">\n<summary>Thought</summary>\n> a\n</details>\nSail.', "Sail."),
        ("<seed:think>a</seed:think>Sail.", "Sail."),
        ("◁think▷a◁/think▷Sail.", "Sail."),
        ("<|START_THINKING|>a<|END_THINKING|><|START_RESPONSE|>Sail.<|END_RESPONSE|>", "Sail."),
        ("<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>Sail.", "Sail."),
        ("It ends with <|end|>", None),
        ("<think>They mean `</think>` here.</think>Sail.", "Sail."),
        ("<think>a</think>End with </think> here.", "End with </think> here."),
        ("They want tips.\n</think>\n\nSail.", "Sail."),
        ("They want tips. </think> Sail.", "Sail."),
        ("End it with </think> and answer.", None),
        ("End it with `</think>`.", None),
        ("The last tag is </think>", None),
        ("</think>, as it is written, ends it.", None),
        ('{"tags": "a</think>b"}', None),
        ("Like so:\n```\nplan\n</think>\n```", None),
        ("It writes <think>plan</think>first.", None),
        ("A <thought>stays</thought> here.", None),
    ],
)
def test_reasoning_is_dropped_and_a_quoted_tag_is_kept(reply, answer):
    found = verdict("length", {"mode": "characters", "relation": "more_than", "number": 0}, reply)
    assert int(re.findall(r"\d+", found.evidence)[0]) == len(answer or reply)


@pytest.mark.parametrize("reply", ["<thinking>Still going", "[THINK]Still going"])
def test_reasoning_that_never_ends_is_no_answer(reply):
    assert verdict("forbidden", ["tide"], reply).evidence == "the answer is empty"


@pytest.mark.parametrize(("banned", "reply"), [("tide", "High t&#105;de"), ("café", "A caf&eacute; by the quay")])
def test_an_entity_hides_no_banned_word(banned, reply):
    assert not verdict("forbidden", [banned], reply).passed


def test_the_witness_gets_no_benefit_of_the_doubt():
    rules = [
        {"id": "existence", "args": {"2.0": 1}},
        {"id": "punctuation", "args": {"mode": "must_not_include", "value": "."}},
    ]
    assert all(found.passed for found in attrition.check(rules, "Get 2.0"))
    assert attrition.witness(rules) is None
