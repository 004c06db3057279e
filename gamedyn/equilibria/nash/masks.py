"""Kernels for sets of labels, each held as a row of words, and for a hash table of such rows."""

import numpy as np

WORD = 62  # bits


def words_for(labels: int) -> int:
    return (labels + WORD - 1) // WORD


def as_number(mask: np.ndarray) -> int:
    """A row of words as one whole number, with a bit for each label."""
    return sum(word << WORD * place for place, word in enumerate(mask.tolist()))


def place_of(label: int) -> tuple[int, int]:
    """The label's word and its bit there."""
    return (0, 1 << label) if label < WORD else (label // WORD, 1 << label % WORD)


def flip(masks: np.ndarray, row: int, label: int) -> None:
    word, bit = place_of(label)
    masks[row, word] ^= bit


def has(masks: np.ndarray, row: int, label: int) -> bool:
    word, bit = place_of(label)
    return bool(masks[row, word] & bit)


def alike(masks: np.ndarray, row: int, others: np.ndarray, other: int) -> bool:
    word = 0
    while word < masks.shape[1] and masks[row, word] == others[other, word]:
        word += 1
    return word == masks.shape[1]


def clear(index: np.ndarray) -> None:
    for slot in range(len(index)):
        index[slot] = -1


def slot_for(index: np.ndarray, masks: np.ndarray, row: int) -> int:
    """Where the index, whose size is a power of 2, holds the number of an equal row, or else would."""
    code = masks[row, 0] % 2147483629 * 1540483477 >> 20
    for word in range(1, masks.shape[1]):
        code = (code + masks[row, word]) % 2147483629 * 1540483477 >> 20
    slot = code & len(index) - 1
    while index[slot] >= 0 and not alike(masks, index[slot], masks, row):
        slot = slot + 1 & len(index) - 1
    return slot
