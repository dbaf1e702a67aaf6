"""In a script with no spaces, a word is found inside a phrase."""

import pytest

import attrition
from attrition.constraints.keywords import keyword_spans
from attrition.constraints.quoting import is_quoted_from


@pytest.mark.parametrize(
    ("phrase", "word"),
    [("我喜欢咖啡豆", "咖啡"), ("ฉันชอบกาแฟมาก", "กาแฟ"), ("ຂ້ອຍມັກກາເຟຫຼາຍ", "ກາເຟ"), ("ខ្ញុំចូលចិត្តកាហ្វេណាស់", "កាហ្វេ")],
    ids=["Chinese", "Thai", "Lao", "Khmer"],
)
def test_keywords_and_quotations_agree_on_the_scripts(phrase, word):
    assert [phrase[start:end] for start, end in keyword_spans(word, phrase)] == [word]
    assert is_quoted_from(phrase, word)


THAI = "วันนี้อากาศดีมากและฉันอยากไปเดินเล่นที่สวน " * 10  # 110 words
JAPANESE = "ご予約はキャンセルされました。ありがとうございます。" * 5  # 50 words, in 120 characters


@pytest.mark.parametrize(
    ("reply", "relation", "number", "passed"),
    [
        (THAI, "more_than", 40, True),
        (THAI, "less_than", 40, False),
        (THAI, "less_than", 100, None),
        (THAI, "less_than", 200, True),
        (JAPANESE, "less_than", 121, True),
        (JAPANESE, "less_than", 60, None),
        (JAPANESE, "less_than", 25, False),
        (JAPANESE, "exactly", 120, True),
    ],
    ids=range(8),
)
def test_a_word_limit_is_decided_only_outside_the_estimate(reply, relation, number, passed):
    rule = {"id": "length", "args": {"mode": "word", "relation": relation, "number": number}}
    assert attrition.check([rule], reply)[0].passed is passed
