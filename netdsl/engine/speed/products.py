"""Which of a circuit's sums are matrix products, and what works those out in compiled code."""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from netdsl.engine.buffers import Block, Buffers, Wiring, aligned_zeros
from netdsl.engine.speed.tiers import imported
from netdsl.kernel import Room, kernel

PACKED = 16_384  # numbers that `native.matrices` packs at a time; they stay in the cache
_LEAST = 1500  # multiplications; with fewer, setting a product up costs more than it saves
_LEAST_NEURONS, _LEAST_LINKS = 4, 100  # with fewer, a compiled loop is done before the factors are packed
_THREADED = 8_000_000  # multiplications from which BLAS's threads make up for its own packing


@kernel
def is_product(buffers: Buffers, block: Block) -> bool:
    """Without `and` and `or`, so that NumPy can ask it of all blocks at once."""
    neurons = block.last - block.first
    links = neurons * block.fan
    is_broad = (neurons >= _LEAST_NEURONS) & (links >= _LEAST_LINKS)
    return (links * buffers.width >= _LEAST) & (is_broad | (not buffers.compiled))


def room_for_products(wiring: Wiring, buffers: Buffers) -> Room:
    """BLAS takes them if one is large, or on a processor for which ours is not made."""
    blocks = wiring.blocks.view(np.recarray)
    blocks = blocks[is_product(buffers, blocks) & (buffers.width > 1)]
    sizes = list((blocks.last - blocks.first) * blocks.fan)
    for window in wiring.windows.windows if wiring.windows else ():
        sizes.append(window["planes"] * window["entries"] * window["places"])
    if not sizes:
        return buffers.room
    scratch = buffers.room[1]
    if max(sizes) * buffers.width >= _THREADED or not imported("netdsl.engine.native.linking").vector_bytes():
        return _gemm_address(scratch.dtype), scratch
    return 0, scratch if len(scratch) >= PACKED else aligned_zeros(PACKED, scratch.dtype)


@cache
def _gemm_address(precision: Any) -> int:
    """Of BLAS's matrix product, as SciPy hands it to compiled code."""
    functions = imported("scipy.linalg.cython_blas").__pyx_capi__
    capsule = ctypes.py_object(functions["sgemm" if precision == np.float32 else "dgemm"])
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return int(pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name(capsule)))
