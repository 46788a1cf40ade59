"""Random numbers as a pure function of a key and a counter, and the draws that both strategies share.

SplitMix64 needs only integer arithmetic, so no numpy release or machine can change a row, and any
stretch of a stream can be computed without what precedes it.
"""

import numpy as np
from numpy.typing import NDArray

from maze_explorer.datasets import SPLITS
from maze_explorer.randomness import derive_seed

Words = NDArray[np.uint64]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

SPLIT_SHARES = dict(zip(SPLITS, (10, 1, 1), strict=True))
_SPLIT_OF_LOT = np.repeat(np.arange(len(SPLITS)), list(SPLIT_SHARES.values()))


def scramble(key: int | Words, counters: NDArray[np.integer]) -> Words:
    """One random word for each counter."""
    word = counters.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + key
    word ^= word >> 30
    word *= np.uint64(0xBF58476D1CE4E5B9)
    word ^= word >> 27
    word *= np.uint64(0x94D049BB133111EB)
    word ^= word >> 31
    return word


def words(key: int, height: int, width: int) -> Words:
    return scramble(key, np.arange(height * width)).reshape(height, width)


def swapped(word: Words) -> Words:
    """The word with its low half on top. `below` and `uniform` read the top, so this is a second draw."""
    return np.left_shift(word, np.uint64(32))


def below(word: Words, bound: int | Ints) -> Ints:
    """Whole numbers from 0 to bound - 1."""
    return ((word >> 32).view(np.int64) * bound) >> 32


def uniform(word: Words) -> Floats:
    return np.multiply((word >> 32).view(np.int64), 2.0**-32)


def distinct_below(word: Words, bound: int | Ints) -> Ints:
    """Each column is a uniform ordered sample without repeats. Entries past its bound mean nothing."""
    picks = below(word, np.maximum(bound - np.arange(len(word))[:, None], 1))
    for place in reversed(range(len(word) - 1)):
        picks[place + 1 :] += picks[place + 1 :] >= picks[place]
    return picks


def in_split(
    seed: int, split: str, starts: NDArray[np.integer], ends: NDArray[np.integer]
) -> NDArray[np.bool]:
    """Which pairs of ends belong to `split`. A pair and its reverse always go together."""
    pairs = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
    lots = below(scramble(derive_seed(seed, "splits"), pairs), len(_SPLIT_OF_LOT))
    return _SPLIT_OF_LOT[lots] == SPLITS.index(split)


def share_of(split: str) -> float:
    return SPLIT_SHARES[split] / len(_SPLIT_OF_LOT)
