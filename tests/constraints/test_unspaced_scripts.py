"""In a script with no spaces, a word is found inside a phrase."""

import pytest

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
