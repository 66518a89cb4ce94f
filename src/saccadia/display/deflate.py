"""Deflate (RFC 1951) for differences between rows of pixels, several times faster than zlib.

Such bytes are small numbers and runs of zeros, so nothing is searched for: one Huffman code,
fitted to a sample, serves a whole picture, and the only matches are runs of all-zero words.
"""

import heapq
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import kernel

WORD = 8  # bytes
LONGEST_RUN = 32  # words
END, SYMBOLS, LONGEST_CODE = 256, 285, 15
_EXTRA_BITS = [0] * 4 + [bits for bits in range(6) for _ in range(4)]  # of each length symbol
_SHORTEST = list(accumulate((2**bits for bits in _EXTRA_BITS), initial=3))
_RUN_KINDS = [bisect_right(_SHORTEST, WORD * run) - 1 for run in range(1, LONGEST_RUN + 1)]

Field = tuple[int, int]  # a value and its width in bits


@dataclass(frozen=True)
class Deflater:
    """A block's header, and the field that stands for each byte, the end, and each run."""

    header: Field
    fields: Array

    @classmethod
    def fitted(cls, sample: Array) -> "Deflater":
        """A code that suits the bytes of `sample`, and that can write any others."""
        words = _words(sample)
        is_zero = words == 0
        counts = np.bincount(words[~is_zero].view(np.uint8), minlength=SYMBOLS)
        counts[END + 1 :] += np.count_nonzero(np.diff(is_zero)) // (2 * LONGEST_RUN)
        counts[-1] += np.count_nonzero(is_zero) // LONGEST_RUN
        lengths = _huffman_lengths(counts)
        codes = _canonical_codes(lengths)
        runs = [  # a length symbol, its extra bits, and the one distance: 1
            _joined(
                codes[END + 1 + kind], (WORD * run - _SHORTEST[kind], _EXTRA_BITS[kind]), (0, 1)
            )
            for run, kind in enumerate(_RUN_KINDS, 1)
        ]
        plain = _canonical_codes([4] * 16)  # code lengths are themselves written in four bits each
        header = _joined(
            (0b100, 3),  # not the last block; it brings its own code
            *((SYMBOLS - 257, 5), (0, 5), (19 - 4, 4)),  # the three alphabets' sizes
            *((0, 3),) * 3 + ((4, 3),) * 16,
            *(plain[length] for length in (*lengths, 1)),
        )
        return cls(header, np.array(codes[: END + 1] + runs, np.uint64))

    def block(self, values: Array) -> bytes:
        """The bytes `values` as blocks that end on a byte's edge, so that more can follow."""
        whole, spare = divmod(self.header[1], 8)
        header = self.header[0].to_bytes(whole + 1, "little")
        packed = np.empty(len(values) // 2 + 4, np.uint32)
        bits = _pack(values, _words(values), self.fields, header[-1], spare, packed)
        body = packed.view(np.uint8)[: (bits + 3 + 7) // 8]  # then an empty stored block
        return b"".join([header[:-1], body.data, b"\x00\x00\xff\xff"])


def _words(values: Array) -> Array:
    return values[: len(values) // WORD * WORD].view(np.uint64)


def _joined(*fields: Field) -> Field:
    value = width = 0
    for part, bits in fields:
        value, width = value | part << width, width + bits
    return value, width


def _huffman_lengths(counts: Array) -> list[int]:
    """Each symbol's code length. Rare symbols count for more until no code is too long."""
    floor = max(1, int(counts.sum()) >> (LONGEST_CODE - 1))
    while True:
        lengths = [0] * len(counts)
        trees = sorted(
            (max(count, floor), [symbol]) for symbol, count in enumerate(counts.tolist())
        )
        while len(trees) > 1:
            (first, left), (second, right) = heapq.heappop(trees), heapq.heappop(trees)
            for symbol in left + right:
                lengths[symbol] += 1
            heapq.heappush(trees, (first + second, left + right))
        if max(lengths) <= LONGEST_CODE:
            return lengths
        floor *= 2


def _canonical_codes(lengths: list[int]) -> list[Field]:
    """The codes that section 3.2.2 gives these lengths, reversed as the stream holds them."""
    codes, code, previous = [(0, 0)] * len(lengths), 0, 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths)):
        code <<= length - previous
        codes[symbol] = int(f"{code:0{length}b}"[::-1], 2), length
        code, previous = code + 1, length
    return codes


@kernel
def _pack(values: Array, words: Array, fields: Array, start: int, width: int, packed: Array) -> int:
    """Write the field (`start`, `width`), `values` and the end; return the number of bits."""
    held, count, filled = np.uint64(start), np.uint64(width), np.uint64(0)

    def put(symbol: int) -> None:
        nonlocal held, count
        held |= fields[symbol, 0] << count
        count += fields[symbol, 1]

    def flush() -> None:
        nonlocal held, count, filled
        packed[filled] = held
        filled += count >> np.uint64(5)
        held >>= count & np.uint64(32)
        count &= np.uint64(31)

    at = 0
    while at < len(words):
        word = words[at]
        if word == 0 and at > 0 and values[WORD * at - 1] == 0:
            run = 1
            while run < LONGEST_RUN and at + run < len(words) and words[at + run] == 0:
                run += 1
            put(END + run)
            flush()
            at += run
        else:
            for _ in range(WORD // 2):
                put(word & np.uint64(255))
                put(word >> np.uint64(8) & np.uint64(255))
                flush()
                word >>= np.uint64(16)
            at += 1
    for index in range(WORD * len(words), len(values)):
        put(values[index])
        flush()
    put(END)
    flush()
    packed[filled], packed[filled + np.uint64(1)] = held, 0
    return int(32 * np.int64(filled) + np.int64(count))
