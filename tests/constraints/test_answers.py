import json

import pytest
from typer.testing import CliRunner

import attrition
from attrition.cli import build_app


def verdict(kind, wanted, reply, unwanted=(), beside=()):
    rule = {"id": "answer", "args": {"kind": kind, "is": wanted, "not": list(unwanted)}}
    return attrition.check([rule, *beside], reply)[0]


# For each value: replies that give it, and replies that do not.
READINGS = {
    ("date", "2027-03-23"): (
        "the 23rd of March|Mar. 23|23/03|3/23/2027|2027-03-23T14:30:00Z|23.03.27|23.3.|**March** 23rd, 2027|MARCH 23"
        "|the twenty-third of March|March twenty-third|It is on the 23rd.|23-Mar-27|23MAR2027|March 21–23|21-23 March"
        "|23 March, 14:30|March 23, 1250 guests|le 23 mars 2027|23. März|23 de marzo de 2027|2027年3月23日|23"
        "|23<sup>rd</sup> March|Tuesday, March the 23rd|at 14:30 March 23|23 March '27|20270323|_23 March_"
        '|{"when": "Date:\\nMarch 23"}|23\u00a0March|March 23, 2027.|23 March 2027, 2 pm|March 23 - 25 guests'
        "|March twenty-third, twenty twenty-seven|23/03/2027-25/03/2027|23 March-25 March"
        "|23 03 2027|Tuesday 23|March 14 → 23|March 23, 2 pm",
        "23 March 2026|March 23, 2028|the 23rd of April|April 23rd|23/04|3/23/2026|2026-03-23|March 2023|23 guests"
        "|March 2|123 March|13/23/03/1|March 230|23:03|the 23rd of March, 2026|March twenty|23 avril|Mar 23 '26"
        "|April 21st to 23rd|23rd-25th April",
    ),
    ("date", "2027-04-03"): ("03/04|4/3|04/03/2027|April third|on the third we meet", "the third option|03/05|3 March"),
    ("time", "14:30"): (
        "2:30 pm|half past two|14h30|2:30|2.30pm|14.30|two thirty|two-thirty in the afternoon|2:30 P.M.|1430 hours"
        "|half two|**2:30** PM|2027-03-23T14:30:00|2:30–3:30 pm|02:30 PM|14 h 30|230pm|30 minutes past 2|2:30\u202fPM",
        "2:30 am|12:30|14:35|half past three|2 pm|02:30|half past two in the morning|2:14:30|114:30|two thirty-five",
    ),
    ("time", "12:00"): ("noon|12 pm|midday|twelve o'clock|12 noon|at twelve", "midnight|12 am|afternoon|12 guests"),
    ("time", "00:00"): ("midnight|12 a.m.|24:00|12 midnight", "noon|12 pm|quarter to midnight"),
    ("time", "15:00"): (
        "3pm|at three|3 o'clock|15h|3-4 pm|from 3 to 5 pm|3|It's at 3 on Monday",
        "quarter to three|half past 3 pm|3:15 pm|3 am|for 3 people|at three thirty|3 March",
    ),
    ("time", "08:45"): ("a quarter to nine|8:45am|0845|eight forty-five|15 minutes before 9", "quarter past nine"),
    ("time", "09:05"): ("nine oh five|five past nine|9:05", "9:50|five to nine"),
    ("number", 1250): (
        "1,250|1 250|1.250|twelve hundred and fifty|$1,250.00|one thousand, two hundred and fifty|1.25k|1'250|€1.250,00"
        '|**1250**|{"total":1250}|1250kg|1000-1250|\\boxed{1{,}250}|A THOUSAND TWO HUNDRED FIFTY|1\u202f250|-1250'
        "|On March 23, 1250 came|[900,1250]|It is 1,250.|1250²"
        "|twelve fifty|one two five zero|1.25 thousand",
        "11,250|1,250,000|1250.5|12500|1.250,50|0.1250|12:50|1250 million|555-1250-99|it is -1250|1 250 000|125",
    ),
    ("number", "1250.50"): ("1.250,50|$1,250.5|1 250,5", "1250|1,250.05"),
    ("number", 23): (
        "twenty-three|23 may be enough|the 23rd floor|12,23,34|23%|23p"
        "|In March 23 people came|March 21 and 23 guests|2 23",
        "March 23|23/03|2027-03-23|23:15|10:23|2023|1.23|23 May|twenty-three hundred|one hundred and twenty-three",
    ),
    ("number", 2): ("two|2.0", "1. tea\n2. milk|2 pm|half past two|1.2.3|two and a half"),
    ("number", -5): ("-5|−5 °C|minus five", "5|3-5"),
    ("number", 1200000): ("1.2 million|$1.2M|12,00,000|one million two hundred thousand", "1.2"),
    ("text", "KX-4821"): ("KX 4821|kx4821|`KX‑4821`|**KX**-4821|K X 4 8 2 1|KX\\-4821.", "KX-48210|AKX-4821|KX-4822"),
    ("text", "Zoë O'Neill"): ("zoe o’neill|*Zoë* O'Neill's|\"Zo\\u00eb O'Neill\"|ZOE ONEILL", "Zoe O'Neills|Zoe"),
    ("text", "salt & pepper"): ("Salt and pepper|salt &amp; pepper", "salt"),
    ("text", "Gate 7"): ("gate seven|Gate #7", "gate 7.5|gate 71"),
    ("text", "東京"): ("それは東京です", "京都"),
    ("text", "C++"): ("in c++.", "in C."),
}


@pytest.mark.parametrize(("kind", "value"), READINGS)
def test_values_are_read_as_people_write_them(kind, value):
    giving, others = (replies.split("|") for replies in READINGS[kind, value])
    assert [reply for reply in giving if verdict(kind, [value], reply).passed is not True] == []
    assert [reply for reply in others if verdict(kind, [value], reply).passed is not False] == []


@pytest.mark.parametrize(
    ("kind", "wanted", "unwanted", "reply", "passed"),
    [
        ("date", ["2027-03-23"], ["2027-03-14"], "It moved from the 14th to the 23rd.", None),
        ("date", ["2027-03-23"], ["2027-03-14"], "The 14th.", False),
        ("date", ["2027-04-03"], ["2027-03-04"], "03/04", None),
        ("date", ["2027-04-03"], ["2027-03-14"], "03/04", True),
        ("date", ["2027-04-03"], ["2027-05-03"], "The 3rd.", None),
        ("date", ["2027-04-03"], ["2027-05-03"], "3 April.", True),
        ("time", ["14:30"], ["02:30"], "2:30", None),
        ("time", ["14:30"], ["02:30"], "2:30 pm", True),
        ("text", ["Anna Maria"], ["Anna"], "Anna Maria", True),
        ("text", ["Anna Maria"], ["Anna"], "Anna Maria, not Anna", None),
        ("text", ["tea", "milk"], [], "Tea.", False),
        ("number", [12], [], "Me dijiste que van a venir doce personas a la cena de esta noche.", None),
        ("number", [12], [], "Me dijiste que van a venir 15 personas a la cena de esta noche.", False),
        ("number", [7], [], "no " * 20_000, None),
    ],
    ids=range(14),
)
def test_stale_values_make_a_right_reply_unclear(kind, wanted, unwanted, reply, passed):
    assert verdict(kind, wanted, reply, unwanted).passed is passed


def test_spans_point_at_the_words_as_written():
    reply = "Café **one**: it’s the twenty-third of March, I think."
    (span,) = verdict("date", ["2027-03-23"], reply).spans
    assert reply[slice(*span)] == "twenty-third of March"


def test_a_number_counts_in_json_that_holds_no_text():
    assert verdict("number", [12], '{"total": 12}', beside=[{"id": "format", "args": {"mode": "json"}}]).passed


@pytest.mark.parametrize(
    "args",
    [
        {"kind": "date", "is": ["23 March"]},
        {"kind": "time", "is": [870]},
        {"kind": "number", "is": ["nan"]},
        {"kind": "text", "is": []},
        {"kind": "text", "is": [" "]},
        {"kind": "text", "is": ["a"], "not": ["a"]},
        {"kind": "text", "is": ["a"], "nto": ["b"]},
        {"kind": "colour", "is": ["red"]},
    ],
)
def test_bad_arguments_are_refused(args):
    with pytest.raises(attrition.InputError, match="bad arguments for 'answer'"):
        attrition.check([{"id": "answer", "args": args}], "a")


def test_check_prints_null_for_an_unclear_reply():
    rule = {"id": "answer", "args": {"kind": "number", "is": [12], "not": [9]}}
    lines = [json.dumps({"instructions": [rule], "response": reply}) for reply in ("12", "9", "12, not 9")]
    result = CliRunner().invoke(build_app(), ["check", "-"], input="\n".join(lines))
    printed = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["overall_ok"], line["details"]["answer"]) for line in printed] == [
        (v, v) for v in (True, False, None)
    ]
    assert result.exit_code == 0
