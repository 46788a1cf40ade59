"""xlm-core's special tokens. Among cells, each stands as its id minus 7, so below zero."""

from maze_explorer.planning.example import TOKEN_OFFSET

SPECIAL_TOKENS = {
    name: token_id - TOKEN_OFFSET
    for token_id, name in enumerate(("[PAD]", "[CLS]", "[MASK]", "[EOS]", "[BOS]", "[SEP]", "[UNK]"))
}
PAD, CLS, MASK, EOS, BOS, SEP, UNK = SPECIAL_TOKENS.values()
_NAMES = {cell: name for name, cell in SPECIAL_TOKENS.items()}


def token_name(cell: int) -> str:
    """As a log shows it: 111 for a cell, [MASK] for a special token."""
    return _NAMES.get(cell) or str(cell)
