import json
import re

import pytest

from attrition.core.records import Persona, Topic
from attrition.scenarios.evolif.packs import built_in_topics, load_personas, load_topics
from tests.support.paths import ROOT

EVOLIF = ROOT.parent / "shared" / "data" / "evolif"

TOPICS = (
    Topic(key=7, prompt="Plan a café, cheaply.", title="the café", keywords=("no", "1.10", "null", "true")),
    Topic(key="007", prompt="1984", keywords=("Orwell",)),
)
TOPIC_FILES = {
    "a.jsonl": '{"key": "7", "prompt": "Plan a cafe\\u0301, cheaply.", "title": "the\xa0café", "original_prompt": "x",'
    ' "keywords": ["no", "1.10", "null", true]}\n{"key": "007", "prompt": 1984, "title": null, "keywords": "Orwell"}',
    "a.csv": 'Key,Prompt,Title,Keywords\n7.0,"Plan a café, cheaply.",the café,no|1.10|null|true\n007,1984,,Orwell\n',
    "a.yaml": "- key: 7\n  prompt: |\n    Plan a café, cheaply.\n  title: the café\n"
    "  keywords: [no, 1.10, null, true]\n- {key: 007, prompt: 1984, title: null, keywords: [Orwell]}",
}


@pytest.mark.parametrize("name", TOPIC_FILES)
def test_every_format_gives_equal_topics(saved, name):
    assert load_topics(saved(name, TOPIC_FILES[name])) == TOPICS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"uuid": 7, "persona": "A nurse", "styles": ["calm, dry", "brief"], "voice": "warm"}\n"A judge"'),
        ("a.csv", 'UUID,persona,styles,voice\n7,A nurse,"calm, dry; brief",Warm.\n,A judge,,\n'),
        ("a.yaml", "personas:\n- {uuid: 7, persona: A nurse, styles: ['calm, dry', brief], voice: warm}\n- A judge"),
    ],
)
def test_every_format_gives_equal_personas(saved, name, text):
    assert load_personas(saved(name, text)) == (
        Persona(uuid="7", persona="A nurse", styles=("calm, dry", "brief"), voice="warm"),
        Persona(uuid="2", persona="A judge"),
    )


@pytest.mark.parametrize(
    "cell",
    [
        "tea; 1,000 cups;",
        "tea|1,000 cups",
        "tea,1,000 cups",
        "tea\n1,000 cups",
        '["tea", "1,000 cups"]',
        "['tea', '1,000 cups']",
        '"tea", "1,000 cups"',
        "[tea, 1,000 cups]",
        "“tea”, “1,000 cups”",
        " te\u200ba ; TEA;; 1,000\xa0 cups",
    ],
)
def test_list_cells_in_any_notation(saved, cell):
    escaped = cell.replace('"', '""')
    [topic] = load_topics(saved("a.csv", f'prompt,keywords\nHello,"{escaped}"\n'))
    assert topic.keywords == ("tea", "1,000 cups")


@pytest.mark.parametrize(
    ("prompt", "keywords"),
    [
        ("Please explain why Rome's empire fell, and Rome didn't.", ("Rome", "empire", "fell")),
        ("Summarise https://example.org/page for beginners", ("beginners",)),
        ("How are you?", ()),
        ("请介绍Python的历史", ("Python",)),
    ],
)
def test_a_plain_string_is_a_topic_with_derived_keywords(saved, prompt, keywords):
    assert load_topics(saved("a.yaml", f"- {prompt}")) == (Topic(key=1, prompt=prompt, keywords=keywords),)


def test_at_most_twelve_keywords_are_derived(saved):
    words = [f"word{letter}" for letter in "abcdefghijklm"]
    assert load_topics(saved("a.yaml", f"- {' '.join(words)}"))[0].keywords == tuple(words[:12])


@pytest.mark.parametrize("name", ["original_prompt", "prompt_id", "course", "subtitle", "id", "notes"])
def test_other_fields_are_ignored(saved, name):
    assert load_topics(saved("a.jsonl", json.dumps({"prompt": "Hi", name: [1]}))) == (Topic(key=1, prompt="Hi"),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- promt: a", "line 1: unknown field 'promt'. Did you mean 'prompt'?"),
        ("- {prompt: a, keyword: b}", "Did you mean 'keywords'?"),
        ("- {prompt: a, titel: b}", "Did you mean 'title'?"),
        ("- a\n- {prompt: ' ', title: b}", "line 2: prompt is missing or empty."),
        ("- Explain this: why?", "put a text that holds ': ' in quotes"),
        ("- prompt:Hello", "put a space after 'prompt:'"),
        ("- prompt: [a]", "prompt should be text, not a list"),
        ("- {prompt: a, keywords: [[b]]}", "keywords[0] should be text"),
        ("- {prompt: a, keywords: '[\"b\", c'}", "not a JSON array"),
        ("- {prompt: a, key: 7}\n- {prompt: b, key: '7'}", "line 2: the same key as on line 1"),
        ("- {prompt: a, key: 2}\n- b", "line 2: the same key as on line 1"),
        ("- {prompt: a, title: Tea}\n- {prompt: b, title: tea}", "line 2: the same title"),
        ("- Hello\n- hello", "line 2: the same title (or prompt) as on line 1"),
        ("- {prompt: a, source: Cats purr., key_points: [purr, bark]}", "'bark' does not occur"),
        ("[]", "a.yaml: the file has no topics."),
    ],
)
def test_bad_topics_are_refused(saved, refusal, text, expected):
    assert expected in refusal(load_topics, saved("a.yaml", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("uuid,persona\nx,a\nx,b", "line 3: the same uuid as on line 2"),
        ("persona,style\na,b", "Did you mean 'styles'?"),
        ("persona,voice\na,forml", "Did you mean 'formal'?"),
    ],
)
def test_bad_personas_are_refused(saved, refusal, text, expected):
    assert expected in refusal(load_personas, saved("a.csv", text))


def test_the_built_in_packs_load():
    assert {topic.domain for topic in built_in_topics("support")} == {"support"}
    assert len({topic.domain for topic in load_topics(None)}) > 1
    assert len({persona.voice for persona in load_personas(None)}) > 1


def test_the_manual_shows_one_file_in_three_formats(saved):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "files.md").read_text("utf-8"), re.DOTALL)
    packs = [load_topics(saved(f"a.{suffix}", text)) for suffix, text in blocks if suffix != "text"]
    assert len(packs) == 3
    assert packs[0] == packs[1] == packs[2]


@pytest.mark.skipif(not EVOLIF.is_dir(), reason="EvolIF's released files are not here")
@pytest.mark.parametrize(
    ("name", "load", "key"), [("topics.jsonl", load_topics, "key"), ("personas.jsonl", load_personas, "uuid")]
)
def test_evolif_files_load_whole(name, load, key):
    expected = [json.loads(line)[key] for line in (EVOLIF / name).read_bytes().splitlines()]
    assert [getattr(record, key) for record in load(EVOLIF / name)] == expected
