"""Which of a circuit's sums are matrix products, and what works those out in compiled code."""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from netdsl.engine.buffers import aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.speed.tiers import imported
from netdsl.kernel import Room
from netdsl.network.kinds import POINTWISE, SOFTMAX

PACKED = 16_384  # numbers that `native.products` packs at a time; they stay in the cache
_THREADED = 8_000_000  # multiplications from which BLAS's threads make up for its packing


def largest_product(circuit: Circuit, width: int) -> int:
    """In multiplications; 0 if there is none."""
    wiring = expansion_of(circuit).wiring
    dense = wiring.blocks[wiring.blocks["product_from"] <= width]
    sizes = (dense["fan"] * (dense["last"] - dense["first"])).tolist() if width > 1 else []
    for window in wiring.windows.windows if wiring.windows else ():
        sizes.append(int(window["planes"] * window["entries"] * window["places"]))
    return max(sizes, default=0) * width


def room_for_products(circuit: Circuit, width: int, room: Room) -> Room:
    """BLAS takes the large ones, and all on a processor for which ours is not made."""
    largest, scratch = largest_product(circuit, width), room[1]
    if not largest:
        return room
    if largest >= _THREADED or not imported("netdsl.engine.native.linking").vector_bytes():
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


def only_products_read_inputs(circuit: Circuit, width: int) -> bool:
    """Then they need not be copied from the patterns, which takes as long as a few neurons do."""
    if not (largest_product(circuit, width) and expansion_of(circuit).is_plain) or circuit.dropout.any():
        return False
    blocks = expansion_of(circuit).wiring.blocks
    from_inputs = np.concatenate([[0], np.cumsum(circuit.source < circuit.inputs)])[circuit.start]
    blocks = blocks[from_inputs[blocks["last"]] > from_inputs[blocks["first"]]]
    is_plain = np.isin(blocks["kind"], (POINTWISE, SOFTMAX)) & (blocks["deep"] == 0)
    return not len(circuit.vetoes) and bool((is_plain & (blocks["product_from"] <= width)).all())
