"""From a raw reply to plain text in which capitals are labels and nothing else is.

"**Exits A, c and D** are open. A wall hides 'B'." becomes "ACD are open. a wall hides B.", so later
patterns write a group of labels as `[A-Z]+`. Throughout this package a repeat that could be rescanned
has a bound, which keeps the time linear in the length of the reply.
"""

import re
import unicodedata
from collections.abc import Collection

LABELS = re.compile("[A-Z]+")

_CONTROL_TOKEN = re.compile(
    r"<\|[\w ▁]{1,30}\|>|</?s>|<(?:eos|pad|end_of_turn|end_of_utterance)>|\x1b\[[\d;]{0,20}m"
)
_PUNCTUATION = str.maketrans("“”„‘’–—−•。\t\r", '"""\'\'----. \n', "*`$\u200b\ufeff")  # noqa: RUF001

_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\\n(?![a-z]{2})|<br ?/?>", "\n"),
        (r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]{0,200})\}", r"\1"),
        # A box without a letter holds a point or a step of the working.
        (r"\\(?:boxed|fbox) ?\{(?=[^a-z}]{0,9}[a-z])((?>[^{}]|\{[^{}]{0,200}\}){0,200}+)\}",
         r"<answer>\1</answer>"),
        (r"<\|begin_of_box\|>|<(?:answer|final_answer|solution|conclusion)>", "\nanswer: "),
        (r"<\|end_of_box\|>|</(?:answer|final_answer|solution|conclusion)>", "\n"),
        (r'<point (x="[^"]{0,20}" y="[^"]{0,20}")[^>]{0,200}>([^<]{0,200})', r"\n\2 point: \1"),
        (r"<\|(box|point)_start\|>|<(box|point)>(?=\s?[\[(])", r" \1\2: "),
        (r"<\|det\|>", " box: "),
        (r"<\|?/?(?:ref|det)\|?>|</(?:box|point)>", " "),
        (_CONTROL_TOKEN.pattern + r"|</?(?:[biup]|em|strong|code|span|div|li|ul)>|\\[()\[\]]", " "),
        (r"\\(?=[\"'{} ])", ""),
        # Free text in another field of an object is reasoning too.
        (r'"\w{0,20}(?:reason|expla|thought|think|analysis|rationale)\w{0,20}" ?: ?"[^\n]{0,4000}?"'
         r'(?= ?(?:,\s{0,20}"\w{1,30}" ?:|\s{0,20}\}))', ""),
        (r"_+", " "),
        (r" {2,}", " "),
        (r" ?\n\s*", "\n"),
        (r"^(?:[-#>+|] ?|\d{1,2}[.)] )+", ""),
        (r"\bn/a\b", "none"),
        (r"[\[(]x, ?y[\])]", "[]"),
        (r"\b(it|that)'s\b", r"\1 is"),
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"n't\b", " not"),
        (r" \(((?:not |un)?reachable)\)", r": \1"),
    ]
]  # fmt: skip

_WORD = "A-Za-z0-9À-ɏ"
_LETTER = re.compile(rf"(?<![{_WORD}])(?<![{_WORD}]')([A-Za-z])(?![{_WORD}]|\.[a-z]\.|-[a-z]{{2}}|'[a-rt-z])")
_ABBREVIATION = re.compile(r"\b(e)\.(g)\.?|\b(i)\.(e)\.?", re.IGNORECASE)
_INTRODUCED = re.compile(r"\b(?:exits?|label(?:l?ed)?|letter|option) [\"'(]?$", re.IGNORECASE)
_COORDINATE = re.compile(r"\d?[\"']? ?[:=] ?[\"']?-?\d")
_NEXT_WORD = re.compile(r" [\"']?[A-Za-z0-9]")
_AFTER_A_NAME = re.compile(
    r" (?:is|was|has|and|or|nor|can|does|because|since|as|at|but|must|with|to|from|instead|point:|box:)(?!\w)"
)

_NAMING = re.compile(r"\b(?:the )?(?:exits?|option|letter) (?:(?:label(?:l?ed)?|marked) )?(?=[\"'(]?[A-Z])")
_WRAPPED = re.compile(r"([\"'])([A-Z])\.?\1|\(([A-Z])\)")
_IN_A_COLUMN = re.compile(r"(?:(?<=^[A-Z])|(?<=:))\n(?=[A-Z]$)", re.MULTILINE)
_NO_NEW_SUBJECT = r"(?! (?:is|has|was|does)\b|:)"
_LIST = re.compile(
    rf"[A-Z](?:(?:, ?| ?[/&+-] ?| )[A-Z]{_NO_NEW_SUBJECT})*(?:,? and [A-Z]{_NO_NEW_SUBJECT}"
    r"|(?:,? \(?(?:(?:or|nor|and/or|maybe|possibly|perhaps) ){1,2}[A-Z])+)?"
)


def without_control_tokens(text: str) -> str:
    return _CONTROL_TOKEN.sub("", text)


def plain_text(text: str, labels: Collection[str]) -> str:
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _only_labels_in_capitals(_ABBREVIATION.sub(r"\1\2\3\4", text).strip(), labels)
    text = _WRAPPED.sub(r"\2\3", _NAMING.sub("", text))
    return _LIST.sub(_as_group, _IN_A_COLUMN.sub(" ", text))


def _as_group(listed: re.Match[str]) -> str:
    return "".join(dict.fromkeys(filter(str.isupper, listed[0])))


def _only_labels_in_capitals(text: str, labels: Collection[str]) -> str:
    pieces, start = [], 0
    for found in _LETTER.finditer(text):
        at = found.start()
        if _is_label(found[0], text[max(0, at - 12) : at], text[at + 1 : at + 24], labels):
            pieces += [text[start:at].lower(), found[0].upper()]
            start = at + 1
    return "".join(pieces) + text[start:].lower()


def _is_label(letter: str, before: str, after: str, labels: Collection[str]) -> bool:
    """Tell a label from the article, the pronoun and the name of a coordinate."""
    introduced = bool(_INTRODUCED.search(before))
    stands_alone = not _NEXT_WORD.match(after)
    mid_sentence = before.endswith(" ") and (before[-2:-1].islower() or before[-2:-1] == ",")
    if letter == "A":
        return introduced or stands_alone or mid_sentence or bool(_AFTER_A_NAME.match(after))
    if letter == "a":
        return stands_alone or bool(_AFTER_A_NAME.match(after))
    if letter in "Ii":
        pronoun = mid_sentence and not introduced and "I" not in labels
        return (stands_alone and not pronoun) or after.startswith(" is ")
    if letter in "xyXY" and _COORDINATE.match(after):
        return False
    return introduced or letter.upper() in labels or stands_alone or after.startswith(" is ")
