"""Keywords for a topic that names none."""

import regex

from attrition.constraints.counting import UNSPACED
from attrition.scenarios.evolif.packs._fields import distinct

MAX_DERIVED_KEYWORDS = 12

_ADDRESS = regex.compile(r"://|^www\.|@")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’-][\p{L}\p{M}\p{N}]+)*")
# Without a dictionary, text in a script that has no spaces cannot be cut into words.
_UNSPACED_TEXT = regex.compile(f"[{UNSPACED}]+")
_USABLE = regex.compile(r"\p{L}[\p{L}\p{M}-]{2,29}")
_COMMON_WORDS = """
    about above across after again against all almost along already also although always among and another any anyone
    anything are around ask bad because been before behind being below best better between both but can cannot come
    compose could create describe did does doing done down draft during each either else enough even ever every
    everything explain far few find for from generate get gets getting give goes going good got had has have having
    hello help her here hers herself him himself his how however into its itself just keep know less let like list
    look lot made make many may maybe might mine more most much must myself need needs neither never new next nor not
    nothing now off often once one only onto other our ours out over own per please provide put quite rather really
    rewrite said same say see several shall she should show since some someone something still such suggest summarise
    summarize take tell than thank thanks that the their theirs them then there these they thing things think this
    those though three through too try two under until upon use using very via want wants was way ways well were what
    whatever when where whether which while who whom whose why will with within without would write yes yet you your
    yours yourself
"""
_COMMON = frozenset(_COMMON_WORDS.split())


def content_words(prompt: str) -> tuple[str, ...]:
    """The prompt's first few words that carry its subject. There may be none."""
    prose = " ".join(piece for piece in prompt.split() if not _ADDRESS.search(piece))
    words = (word.replace("’", "'").removesuffix("'s") for word in _WORD.findall(_UNSPACED_TEXT.sub(" ", prose)))
    keywords = distinct(word for word in words if _USABLE.fullmatch(word) and word.lower() not in _COMMON)
    return keywords[:MAX_DERIVED_KEYWORDS]
