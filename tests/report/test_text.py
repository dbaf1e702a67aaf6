"""What models and users wrote stays text, and evidence is marked where it is."""

import json
import shlex

from playwright.sync_api import expect

import attrition
from tests.support.runs import turns_of

MARKUP = (
    "</script><script>alert(1)</script><!--<script> <img src=missing.png onerror=alert(2)> <svg onload=alert(3)>"
    '<iframe src="missing.html"></iframe><style>*{display:none}</style><a href="javascript:alert(4)">x</a> '
    "]]> &amp; {{ 7 * 7 }} ${7} $\\frac$ \u2028 \u202e \x00\x1b[31m **bold** end"
)
ADDED_ELEMENTS = (
    "iframe, body style, svg[onload], img[onerror], a[href^=javascript], script:not([type]) ~ script:not([type])"
)


def write_lines(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_markup_in_replies_prompts_and_names_stays_text(visit, tmp_path):
    name = '<img src=x onerror=alert(5)> it\'s $a & "b" #1\x01'
    run = tmp_path / name
    (prompt := tmp_path / "prompt.txt").write_text(MARKUP.replace("\x00", ""))
    attrition.run(model=lambda _: MARKUP, sessions=2, max_turns=3, system_prompt_file=prompt, out=run)
    attrition.export(run, out=tmp_path / "evals")
    attrition.fork(run, session=0, turn=2, message=MARKUP, model=lambda _: MARKUP, out=tmp_path / "fork")
    page = visit(attrition.report(run, tmp_path / "evals", tmp_path / "fork", out=tmp_path / "report.html")[0])

    assert page.locator("#leaderboard tbody a").first.text_content() == name
    assert page.locator("figure img").evaluate_all("all => all.length && all.every(image => image.naturalWidth)")
    expect(page.locator("#runs")).to_contain_text("</script><script>alert(1)</script>")
    page.locator("#leaderboard tbody a").first.click()
    page.get_by_role("link", name="Session 0").click()
    expect(page.locator(".turn")).to_have_count(3)
    assert page.locator(".turn .assistant .text").all_text_contents() == [MARKUP] * 3
    assert shlex.split(page.locator(".command code").first.text_content())[2] == str(run)

    page.goto(page.url.split("#")[0] + "#run=fork&session=0")
    expect(page.locator("#turn-2 .user")).to_contain_text("<script>alert(1)</script>")
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    expect(page.locator("#turn-2 .steps")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator(ADDED_ELEMENTS)).to_have_count(0)


def test_odd_names_in_an_eval_folder_stay_text(visit, tmp_path):
    keys = [MARKUP, "__proto__", "constructor", "length"]
    turn = {
        "active_topic": MARKUP,
        "instructions": [{"id": key, "args": {"__proto__": MARKUP}} for key in keys],
        "response": "fine",
        "eval": {"overall_ok": False, "details": dict.fromkeys(keys, False), "evidence": dict.fromkeys(keys, MARKUP)},
        "flags": ["constructor", MARKUP],
    }
    write_lines(tmp_path / "evals" / "eval_3.jsonl", [turn])
    page = visit(attrition.report(tmp_path / "evals", out=tmp_path / "report.html")[0], "#view=sessions")
    page.get_by_role("link", name="Session 3").click()
    expect(page.locator(".check.failed")).to_have_count(4)
    assert page.locator(".evidence").all_text_contents() == [MARKUP] * 4
    assert page.locator(".tag").all_text_contents() == ["constructor", MARKUP]
    expect(page.locator(ADDED_ELEMENTS)).to_have_count(0)


def test_evidence_is_marked_by_code_point_even_where_spans_overlap(visit, tmp_path):
    reply = "🍋👩‍👩‍👧 𝒳 A lemon, <b>then</b> " + "more words " * 200 + "and a lime!"
    rules = [
        {"id": "forbidden", "args": ["lemon", "lime"]},
        {"id": "endwith", "args": {"mode": "keyword", "value": "pear"}},
        {"id": "punctuation", "args": {"mode": "must_include", "value": ","}},
    ]
    asked = [{"turn": n, "active_topic": 1, "user_query_verified": "Go on."} for n in (1, 2)]
    write_lines(
        tmp_path / "in" / "dialog_0.jsonl", [asked[0] | {"instructions": rules}, asked[1] | {"instructions": rules[2:]}]
    )
    attrition.run(model=lambda _: reply, dialogs=tmp_path / "in", out=tmp_path / "run")
    page = visit(attrition.report(tmp_path / "run", out=tmp_path / "report.html")[0], "#session=0")

    first = page.locator("#turn-1")
    expect(first.locator("mark.for")).to_have_text([","])
    assert first.locator(".assistant .text").text_content() == reply
    expect(first.locator("mark.against").last).to_be_visible()
    first.locator(".check", has_text="Banned terms").get_by_role("button", name="find in reply").click()
    expect(first.locator("mark.chosen")).to_have_text(["lemon", "lime"])
    first.locator(".check", has_text="Ending").get_by_role("button", name="find in reply").click()
    start, end = next(v.spans[0] for v in turns_of(tmp_path / "run")[0].verdicts if v.key == "endwith")
    assert "".join(first.locator("mark.chosen").all_text_contents()) == reply[start:end]

    # A long reply that passed starts folded.
    expect(first.locator(".folded")).to_have_count(0)
    page.locator("#turn-2").get_by_role("button", name="Show all").click()
    expect(page.locator(".folded")).to_have_count(0)
