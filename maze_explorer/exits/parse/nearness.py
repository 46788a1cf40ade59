"""What plain text says about which exit is nearest. That an exit can be reached says nothing of it."""

import re
from collections.abc import Iterator

from maze_explorer.exits.parse.statements import DOUBT, SENTENCE, Status

_WORDS = r"[^.!?;,:\nA-Z]"
_BEST = r"(?:nearest|closest|shortest|quickest|fastest|fewest|least|minimum|smallest|lowest)"
_SURE = r"(?:(?:clearly|definitely|actually|indeed|therefore|thus|really|likely|probably|by far|still) ){0,2}"
_IS = r"(?:is|are|seems to be|appears to be|must be|would be)"
_REST = rf"(?:(?!\b(?:but|and|not|though|although|even)\b){_WORDS}){{0,60}}"

CLAIMS = [
    re.compile(pattern)
    for pattern in [
        # "B is the nearest", "B takes the fewest moves".
        rf"(?<![A-Z])(?P<labels>[A-Z]+)(?: \({_WORDS}{{1,20}}\))?(?:,? which)? "
        rf"(?:{_IS}|has|have|takes|needs|requires|gives|offers) {_SURE}"
        rf"(?P<quality>(?:(?:the )?(?:exit|one) (?:with|that is|that takes) "
        rf"|reach(?:ed|able) (?:in|with|by) )?"
        rf"(?:the )?{_BEST}\b{_REST})",
        # "The nearest exit is B", "the shortest route leads to B". "The shortest route to B is 9" is neither.
        rf"(?P<quality>(?:\b(?:second|third|next|2nd)[ -])?\b{_BEST}\b{_WORDS}{{0,50}}?)"
        rf"(?: {_IS}(?: the one)?(?: to)? |: ?|(?:leads|goes) to |ends at ){_SURE}(?P<labels>[A-Z]+)"
        rf"(?![A-Z]|'s|:| ?=| (?:is|has|takes|needs)\b| ?[-(]? ?\d[^.\nA-Z]{{0,20}}\n?[A-Z] ?[-(]? ?\d)",
    ]
]
"""Each has the groups `labels` and `quality`."""

_BY_EYE = re.compile(
    r"straight|crow|euclid|manhattan|visual|geometric|physical|spatial|pixel"
    r"|\b(?:looks?|on the page|so far)\b"
)
_ANOTHER_RANK = re.compile(r"\b(?:second|third|next|2nd|least (?:likely|direct))\b")
_ANOTHER_PLACE = re.compile(r"(?:nearest|closest)(?: exit| one)? to (?!(?:the )?(?:start|s\b|reach|get))")
_CLAUSE_BREAK = re.compile(r",(?! ?\d)|\b(?:and|but|while|whereas|so|because|although|though|however)\b")
_COMPARISON = re.compile(
    r"(?P<labels>[A-Z]+)(?P<between>[^A-Z]{0,40}?)\b(?:(?P<near>nearer|closer|shorter|fewer)"
    r"|farther|further|farthest|furthest|longer|longest|far|more (?:moves|steps)"
    r"|(?P<best>nearest|closest|shortest))\b"
    r"(?:[^A-Z]{0,30}than (?P<others>[A-Z]+))?"
)
_WORST = re.compile(r"\b(?:farthest|furthest|longest|most distant)\b[^A-Z]{0,40}(?P<labels>[A-Z]+)")
_NEGATION = re.compile(r"\bnot\b|n't\b")


def is_nearest(claim: re.Match[str]) -> bool:
    """Whether a claim is about the way from START, and not about how the picture looks."""
    lead = claim.string[max(0, claim.start() - 30) : claim.start()]
    lead = re.split(r"[.!?;\nA-Z]|\bbut\b", lead)[-1]
    quality = claim["quality"]
    return not (
        _BY_EYE.search(lead + quality) or _ANOTHER_RANK.search(quality) or _ANOTHER_PLACE.search(quality)
    )


def nearness(text: str) -> dict[str, Status]:
    """The last thing that a comparison or a denial says of each label. It holds if that one is nearer."""
    return {label: Status(holds, outright=True) for labels, holds in _comparisons(text) for label in labels}


def _comparisons(text: str) -> Iterator[tuple[str, bool]]:
    beaten: set[str] = set()
    for clause in (each for sentence in SENTENCE.findall(text) for each in _CLAUSE_BREAK.split(sentence)):
        found = _COMPARISON.search(clause)
        if not found and (worst := _WORST.search(clause)) and not _BY_EYE.search(clause):
            yield worst["labels"], False
        if not found or DOUBT.search(clause) or _BY_EYE.search(clause):
            continue
        denied = bool(_NEGATION.search(found["between"]))
        if found["best"] or denied:
            if (found["best"] or found["near"]) and (denied or _ANOTHER_RANK.search(clause)):
                yield found["labels"], False
            continue
        near, far = found["labels"], found["others"] or ""
        near, far = (near, far) if found["near"] else (far, near)
        beaten.update(far)
        yield far, False
        yield "".join(label for label in near if label not in beaten), True
