"""The part of a reply that counts: the model's own turn, without its reasoning."""

import re
from typing import NamedTuple

# Unless DeepSeek's wide bars are listed too, its tokens pass for prose.
_BAR = r"[|\uff5c]"
_END_OF_TURN = re.compile(
    rf"<{_BAR}(?:im_end|eot|eot_id|eom_id|end_of_text|endoftext|end_of_turn(?:_token)?|end▁of▁sentence"
    rf"|return|call|user){_BAR}>|<(?:/s|eos|end_of_turn|end_of_utterance|turn\|)>"
    # Phi ends its turn with the token that gpt-oss ends a channel with.
    r"|<\|end\|>(?!\s*+(?:<\|start\|>\s*+assistant|<\|channel\|>))",
    re.IGNORECASE,
)
_HEADER = r"<\|(?:im_start|start_header_id|header_start|start)\|>|<start_of_turn>|<\|turn>"
_PROMPT_TURN = re.compile(
    rf"(?:{_HEADER})\s*+(?:system|developer|user)|<{_BAR}(?:system|user){_BAR}>|\[INST\]", re.IGNORECASE
)
_MODEL_TURN = re.compile(
    rf"(?:{_HEADER})\s*+(?:assistant|model)(?:<\|(?:end_header_id|header_end)\|>)?"
    rf"|<{_BAR}assistant{_BAR}>|\[/INST\]",
    re.IGNORECASE,
)
_PLAIN_USER = (
    r"(?:(?<![a-z ])|(?<=[\d.!?)\]}>A-Z] ))"
    r"(?:(?:Human|HUMAN|User|USER):|### (?:Human|User|Instruction)\b)|(?:\A|\n)user\n"
)
_PLAIN_MODEL = re.compile(r"(?:Assistant|ASSISTANT|AI):|### (?:Assistant|Response):?|\n(?:assistant|model)\n")
_PLAIN_ECHO = re.compile(rf"\s*+(?:{_PLAIN_USER}|System:|system\n|A chat between|Below is an instruction)")
_INVENTED_TURN = re.compile(rf"{_PLAIN_USER}|(?:(?<=[\d)\]}}])|(?<=\b[A-Z]))\.?\s*\n(?=\nQ(?:uestion)?: )")
"""With its special tokens stripped, a base model runs on into a question of its own."""
_LEFT_PADDING = re.compile(r"(?>\s*+(?:<\|(?:endoftext|end_of_text|eot_id|im_end)\|>|</s>|<eos>|<pad>))++")

_THOUGHT = r"(?:seed:think|think|thinking|thoughts?|reason|reasoning|analysis|scratchpad|reflection)"
_REASONING_MARK = re.compile(
    # The look at the first character makes the search several times quicker.
    rf"(?=[<\[◁a])(?:(?P<open><{_THOUGHT}>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|>analysis|<\|channel>thought|\Aanalysis(?=(?-i:[A-Z])))"
    rf"|</{_THOUGHT}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>(?:final|commentary to=\S++)|<channel\|>|assistantfinal)",
    re.IGNORECASE,
)
_PARTS_OF_TURNS = ("user", "human", "### ", "\n\nq")
_PARTS_OF_MARKS = ("<", "◁", "think]", "[inst]", "analysis", "assistantfinal", *_PARTS_OF_TURNS)
"""Every mark above holds one of these, and a search for them is many times quicker."""
_OF_BARE_TOKENS = b"0123456789 ,[]PADCLSBOEMK"
"""These spell xlm-core's tokens, and no mark."""
_MAY_ANSWER = re.compile(r"\d|\b[A-HJ-Z]\b(?! [a-z]{3})|\b(?:up|down|left|right)\b")
_CLOSING_ANSWER = re.compile(r"<answer>(?>(?!</?answer>).)*+</answer>\s*+\Z", re.IGNORECASE | re.DOTALL)
_WORDS = re.compile(r"[^\W\d]{2}[,.]? [^\W\d]++[,.]? [^\W\d]|[a-z] [a-z]++ ?\Z|[\u4e00-\u9fff]{4}")
_TOKENS_ONLY = re.compile(r"(?>[\s\d,]++|</?(?:s|eos|bos|pad|cls|mask|sep|unk)>)*+", re.IGNORECASE)
"""A sequence model's output, whose end token is the task's to read."""


class FinalAnswer(NamedTuple):
    text: str
    ends_in_reasoning: bool = False
    starts_in_reasoning: bool = False
    """It closes a block that it never opened, as when the prompt ends with <think>."""


def final_answer(reply: str) -> FinalAnswer:
    is_bare = reply.isascii() and not reply.encode().translate(None, _OF_BARE_TOKENS)
    if is_bare or not any(map(reply.lower().__contains__, _PARTS_OF_MARKS)) or _TOKENS_ONLY.fullmatch(reply):
        return FinalAnswer(reply)
    final = _without_reasoning(_own_turn(reply))
    invented = any(map(final.text.lower().__contains__, _PARTS_OF_TURNS)) and _INVENTED_TURN.search(
        final.text
    )
    return (
        FinalAnswer(final.text[: invented.start()], False, final.starts_in_reasoning) if invented else final
    )


def may_be_a_thought(reply: str) -> bool:
    """Whether a reply without any mark would be unfinished, had the prompt opened a block for it."""
    return (
        bool(_WORDS.search(reply))
        and not reply.lstrip().startswith("{")
        and not _CLOSING_ANSWER.search(reply)
    )


def _own_turn(text: str) -> str:
    if padding := _LEFT_PADDING.match(text):
        text = text[padding.end() :]
    prompt = _PROMPT_TURN.search(text)
    # What stands before an echoed prompt is at most a system prompt's words, which give no answer.
    if prompt and not _MAY_ANSWER.search(text, 0, prompt.start()):
        text = _after_echoed_prompt(text, _PROMPT_TURN, _MODEL_TURN)
    elif _PLAIN_ECHO.match(text):
        text = _after_echoed_prompt(text, re.compile(_PLAIN_USER), _PLAIN_MODEL)
    ends = (end.start() for pattern in (_END_OF_TURN, _PROMPT_TURN) if (end := pattern.search(text)))
    return text[: min(ends, default=len(text))]


def _after_echoed_prompt(text: str, user: re.Pattern[str], model: re.Pattern[str]) -> str:
    """The prompt may hold worked examples, so the reply follows its last turn."""
    last_prompt = max((turn.end() for turn in user.finditer(text)), default=0)
    if not (starts := [turn.end() for turn in model.finditer(text)]):
        return text
    return text[next((start for start in starts if start > last_prompt), starts[-1]) :]


def _without_reasoning(text: str) -> FinalAnswer:
    """A block that never closes runs to the end, and one that never opened runs from the start."""
    kept: list[str] = []
    start, inside, unopened = 0, False, False
    for mark in _REASONING_MARK.finditer(text):
        if mark["open"] and not inside:
            kept.append(text[start : mark.start()])
        elif not mark["open"] and not inside:
            kept.clear()
            # A model may also go straight to its final channel.
            unopened |= not start and "final" not in mark[0].lower() and "=" not in mark[0]
        start, inside = mark.end(), bool(mark["open"])
    if not inside:
        kept.append(text[start:])
    elif tagged := _CLOSING_ANSWER.search(text, start):
        # The reply is complete, and lacks only the mark that closes its reasoning.
        return FinalAnswer("\n".join([*kept, tagged[0]]), False, unopened)
    return FinalAnswer("\n".join(kept), inside, unopened)
