"""What plain text says of the exits without marking an answer. Only the question's own words count."""

import re
from collections.abc import Iterator

TARGETS = ("unreachable", "reachable", "nearest")
DOUBT = re.compile(r"\?|\b(?:if|whether|unless|suppose|assume|assuming|thought|might|at first|not think)\b")
HEDGE = r"(?:so|therefore|thus|hence|probably|(?:most )?likely|clearly|definitely|indeed|only|also|still)"

_SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=\d))+\??")
_CLAUSE_BREAK = re.compile(r"[,(){}]|\b(?:and|but|while|whereas|because|since|as|at)\b")
_FILLER = re.compile(
    rf"\b(?:{HEDGE}|(?:i|we) (?:think|believe|find|conclude)(?: that)?|(?:from|to) (?:the )?start|the)\b"
    r"""|["'\[\]]"""
)
# Each of the question's phrases becomes one of the three targets.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\bcan (not )?be reached\b", r"is \1reachable"),
        (r"\b(?:i|we|you) can (not )?reach ([A-Z]+)", r"\2 is \1reachable"),
        (r"\bthere is no way to ([A-Z]+)", r"\1 is unreachable"),
        (r"\bthere is a way to ([A-Z]+)", r"\1 is reachable"),
        (r"\bconnected\b", "reachable"),
        (r"\bcut off\b", "unreachable"),
        (r"\b(?:has|takes|with) (?:fewest moves|shortest route)\b", "is nearest"),
    ]
]
_LABELS = r"(?P<labels>[A-Z]+)"
_IS = r"(?: is| are| must be| ?[:|-])"
_QUALITY = rf"(?P<denied>not )?(?P<word>{'|'.join(TARGETS)})"
_EXIT = r"(?:exits?|ones?)"
_EXCEPT = rf"(?P<exception>except) {_LABELS}"
_CLAIMS = [
    re.compile(pattern)
    for pattern in [
        rf"{_LABELS}{_IS} (?:{_EXIT} (?:that |which )?is )?{_QUALITY}(?: {_EXIT})?(?: \|)?",
        rf"(?:{_EXIT} (?:that |which )?is )?{_QUALITY}(?: {_EXIT})?{_IS} {_LABELS}",
        rf"all (?:exits )?are {_QUALITY} {_EXCEPT}",
        rf"all (?:exits )?{_EXCEPT} are {_QUALITY}",
    ]
]
_CHOICES = [
    re.compile(pattern)
    for pattern in [
        rf"(?:it is|(?:i|we)(?:'d|'ll| would| will)? (?:choose|pick|go with)|(?:label|exit):) {_LABELS}",
        rf"{_LABELS}{_IS} (?:my )?(?:correct|(?:correct |final )?answer)",
    ]
]
_DENIED_TOO = re.compile(rf"{_LABELS} (?:is|are|can) not")
_ALONE = re.compile(rf"[\W_]*+{_LABELS}(?:[^\w:?]*+$|,? (?:because|since|at\b|not [A-Z]|\())")
_QUESTION_WORD = re.compile(r"reach|nearest")
_OF_OTHERS = re.compile(r"\b(?:others?|rest|remaining|next|second)\b")


def statements(text: str, target: str) -> Iterator[tuple[str, bool | None]]:
    """Labels, and whether they are said to be the target. None where its words are used in another form."""
    sentences = [each for each in _SENTENCE.findall(text) if re.search(r"\w", each)]
    alone = [_ALONE.match(re.sub(rf"\b{HEDGE}\b", "", each)) for each in sentences]
    for sentence, label in zip(sentences, alone, strict=True):
        # Within a reply, a label on its own may be a heading.
        if label and (alone[0] or alone[-1]):
            yield label["labels"], True
        if not DOUBT.search(sentence):
            yield from _in_sentence(sentence, target)


def _in_sentence(sentence: str, target: str) -> Iterator[tuple[str, bool | None]]:
    previous = None
    for clause in map(_simplified, _CLAUSE_BREAK.split(sentence)):
        if choice := _match(_CHOICES, clause):
            yield choice["labels"], True
        elif claim := _match(_CLAIMS, clause):
            # That an exit can be reached says nothing of which is nearest.
            if (claim["word"] == "nearest") == (target == "nearest"):
                is_reversed = bool(claim["denied"]) != ("exception" in claim.groupdict())
                previous = (claim["word"] == target) != is_reversed
                yield claim["labels"], previous
        elif previous is not None and (denial := _DENIED_TOO.fullmatch(clause)):
            yield denial["labels"], not previous
        elif _QUESTION_WORD.search(clause) and not _OF_OTHERS.search(clause):
            yield "", None


def _simplified(clause: str) -> str:
    clause = " ".join(_FILLER.sub("", clause).split())
    for pattern, replacement in _REWRITES:
        clause = pattern.sub(replacement, clause)
    return clause


def _match(patterns: list[re.Pattern[str]], clause: str) -> re.Match[str] | None:
    """A clause may follow a heading and a colon."""
    parts = (clause, clause.rpartition(": ")[2])
    return next(filter(None, (pattern.fullmatch(part) for part in parts for pattern in patterns)), None)
