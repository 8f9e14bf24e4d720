"""The compiled hash table. It knows no operator, so it compiles once.

Numba's cache misses edits in other files, so all that the kernels call stands here.
A slot holds the top half of a row's hash above the row's number plus one; 0 is an empty slot.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFF_FFFF)
_AHEAD = 12  # how many candidates early a slot is fetched from memory


def compiled(function: Callable[..., Any]) -> Any:
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # there is no folder that the cache may be written to
        return numba.njit(**options)(function)


def _prefetch_definition(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address, flag = builder.gep(data, [arguments[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(prefetch, [address, flag(0), flag(3), flag(1)])

    return numba.void(array, index), generate


_prefetch = intrinsic(_prefetch_definition)


def _probe(
    block: Any, wanted: Any, slots: Any, shift: Any, rows: Any, count: Any, store: Any, found: Any
) -> Any:
    """Sets `found` to the row that equals each column of the block, or to -1 where none does.

    With `store`, such a column becomes a new row, and its place is noted in `found` instead.
    Returns the new count of rows.
    """
    width, length = block.shape
    hashes = found.view(np.uint64)
    for j in range(length):
        hashes[j] = 0
    for c in range(width):
        for j in range(length):
            mixed = (hashes[j] ^ np.uint64(block[c, j])) * _MIXER
            hashes[j] = mixed ^ (mixed >> _HALF)
    last, first_new = np.uint64(len(slots) - 1), count
    for j in range(length):
        if j + 2 * _AHEAD < length:
            _prefetch(slots, hashes[j + 2 * _AHEAD] >> shift)
            likely = slots[hashes[j + _AHEAD] >> shift]
            same_tag = likely >> _HALF == hashes[j + _AHEAD] >> _HALF
            _prefetch(rows, (np.int64(likely & _LOW) - 1) * width * same_tag)
        tag, place, match = hashes[j] >> _HALF, hashes[j] >> shift, np.int64(-1)
        while wanted[j] and slots[place] and match < 0:
            if slots[place] >> _HALF == tag:
                match = np.int64(slots[place] & _LOW) - 1
                difference = 0
                for c in range(width):
                    difference |= rows[match, c] ^ block[c, j]
                if difference:
                    match = np.int64(-1)
            place = (place + np.uint64(1)) & last
        if not store:
            found[j] = match
        elif match < 0 and wanted[j]:
            slots[place] = tag << _HALF | np.uint64(count + 1)
            for c in range(width):
                rows[count, c] = block[c, j]
            found[count - first_new] = j
            count += 1
    return count


def _rehash(old: Any, slots: Any, shift: Any) -> None:
    last = np.uint64(len(slots) - 1)
    for i in range(len(old)):
        if old[i]:
            place = old[i] >> shift
            while slots[place]:
                place = (place + np.uint64(1)) & last
            slots[place] = old[i]


probe = compiled(_probe)
rehash = compiled(_rehash)
