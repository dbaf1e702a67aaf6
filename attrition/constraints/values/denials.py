"""Signs that a reply names a value without giving it.

They only withhold a pass, and never fail a reply: "no need to ring Urquhart" names him, and so does "no rush, ring
Urquhart". The judge, or a second question, then decides.
"""

import regex

from attrition.constraints.counting import CHARACTER_WORDS
from attrition.constraints.deferred import deferred
from attrition.constraints.detection import close_to, foreign_language, prose_of
from attrition.constraints.reading import Span

_ENGLISH = (
    r"(?:n['’]t|\bnot|\bnever)\b(?! forget)|(?<!n['’]t |not |never )\bforget\b"
    r"|\b(?:no|none|nope|cannot|neither|nor|without|instead of|rather than|other than|apart from|except|excluding"
    r"|(?:any|every)\w* (?:\w+ )?but|yet|unless|wait|hold off|skip|ignore|avoid|disregard|removed|dropped|crossed"
    r"|ruled? out|used to|formerly|outdated|wrong|incorrect|false|mistaken?|doubt|unsure|uncertain)\b"
)
# Words of negation and exclusion, in the languages that negate with a word of its own.
_WORDS = {
    "de": r"nicht|kein\w*|nie|niemals|nein|ohne|weder|außer|ausser|(?:an)?statt|falsch\w*",
    "nl": r"niet|geen|nooit|nee|zonder|noch|behalve|in plaats van|fout|verkeerde?",
    "fr": r"ne|n(?=['’])|pas|non|jamais|aucune?|ni|sans|sauf|au lieu d\w*|plutôt que|faux|fausse",
    "es": r"no|nunca|jamás|ning[uú]n[oa]?|ni|tampoco|sin|salvo|excepto|en (?:vez|lugar) de|incorrect[oa]",
    "pt": r"n[ãa]o|nunca|jamais|nenhuma?|nem|sem|exceto|em vez de|errad[oa]",
    "it": r"non|mai(?! \d)|nessun[oa]?|né|senza|tranne|invece d\w*|anziché|sbagliat[oa]",
    "sv": r"inte|ej|aldrig|ingen|inget|nej|utan|utom|fel",
    "da": r"ikke|aldrig?|ingen|nej|nei|uden|uten|forkert|feil",
    "pl": r"nie|nigdy|żad\w+|bez|ani|oprócz|zamiast|błędn\w+",
    "ro": r"nu|niciodată|nici\w*|fără|greșită?",
    "ru": r"не|нет|ни|никогда|нельзя|без|кроме|вместо|неверн\w+|неправильн\w+",
    "uk": r"не|ні|ніколи|немає|без|крім|замість|неправильн\w+",
    "el": r"δεν?|όχι|μην?|ποτέ|χωρίς|ούτε|αντί|λάθος",
    "id": r"tidak|tak|bukan|jangan|belum|tanpa|kecuali|salah",
    "vi": r"không|chẳng|chưa|đừng|ngoại trừ|thay vì|sai",
    "hi": r"नहीं|न|ना|मत|बिना|बजाय|गलत",
    "he": r"ו?ש?(?:לא|אין|אינ\w+)|אל|בלי|במקום|שגוי\w*",
    "ar": r"[وف]?(?:لا|لم|لن|ليس\w*)|غير|بدون|دون|بدلا\w*|خطأ",
}
# In these, it is joined to other words.
_JOINED = {
    "zh": r"[不没沒别別非无無未勿否错錯]|除了",
    "ja": r"ない|なく|なかっ|ません|ず|違|誤|以外|不要",
    "ko": r"아니|아닙|아닌|아냐|아님|않|없|말고|마세요|마십시오|못|틀[린렸]|대신|\b안\b",
    "th": r"ไม่|อย่า(?!ง)|มิใช่|ห้าม|ยกเว้น|ผิด",
}
# Others can negate inside the verb. These are for a clause that is too short to show its language.
_OTHER_WORDS = r"değil\w*|yok|hayır|není|nikoli|nem|ei|älä|نیست|نه|না|নয়|hapana|sio|siyo|hindi"
_RULES_OUT = deferred(
    regex.compile,
    rf"(?i)~~|[❌✗✘🚫≠]|{_ENGLISH}|\b(?:{'|'.join((*_WORDS.values(), _OTHER_WORDS))})\b|{'|'.join(_JOINED.values())}",
)
_KNOWN = {code for language in (*_WORDS, *_JOINED) for code in close_to(language)}
_CLAUSE_END = deferred(
    regex.compile,
    r"(?i)[.!?;,،؟।][\s*_\"”)]+|[。！？；，\n]|(?<!\b(?:any|every)\w* (?:\w+ )?)\bbut\b|\b(?:sondern|sino)\b|而是",
)
# In "**7523** Anything else?" the question is another sentence.
_QUESTION_END = deferred(regex.compile, r"(?:(?!\p{Lu}\p{Ll}+ \p{Ll})[^.!。！\n])*?[?？؟]")
# "Lisbon is off" says something of Lisbon, and "Lisbon is the city" names it.
_SAID_OF_IT = deferred(
    regex.compile, r"(?i)[*_\"”]* (?:is|was|are|were|has|had) (?!(?:the|your|it|wh\w+|how|correct|right|\w+ing)\b)\w"
)
# In another language, more than a word such as "Uhr" or "です" after the value may say anything of it.
_MORE_THAN_A_UNIT = deferred(
    regex.compile, rf"(?:\P{{L}}*+\p{{L}}){{7}}|(?:[^{CHARACTER_WORDS}]*+[{CHARACTER_WORDS}]){{5}}"
)
_OPERATOR = deferred(regex.compile, r"[+×−]|\S\s+[-*/]\s")
_LONGEST_CLAUSE = 200


def has_denial(text: str) -> bool:
    return bool(_RULES_OUT.search(text))


def may_be_ruled_out(span: Span, text: str) -> bool:
    """Whether the clause around a value negates it, asks, says something of it, or cannot be read here."""
    start, end = span
    rest = text[end : end + _LONGEST_CLAUSE]
    before = _CLAUSE_END.split(text[max(0, start - _LONGEST_CLAUSE) : start])[-1]
    after = _CLAUSE_END.split(rest)[0]
    words = f"{before} {after}"
    if "=" in after and _OPERATOR.search(f"{before.rpartition('=')[2]}0{after.partition('=')[0]}"):
        return True  # It is a step in a sum, as in "232 + 15 = 247".
    if has_denial(words) or _QUESTION_END.match(rest[: len(after) + 1]) or _SAID_OF_IT.match(after):
        return True
    language, is_likely = foreign_language(prose_of(f"{before}0{after}"))
    return is_likely and (language not in _KNOWN or bool(_MORE_THAN_A_UNIT.match(after)))
