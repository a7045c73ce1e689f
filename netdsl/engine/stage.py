"""Sets a circuit's buffers and a set of patterns up for each other."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import LANES, Buffers
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import GradientSum, sum_gradient
from netdsl.engine.dropout import with_dropout
from netdsl.engine.expansion import expansion_of
from netdsl.engine.forward import PatternBuffers
from netdsl.engine.patterns import FlatPatterns
from netdsl.engine.sequences import Pieces, Sequences
from netdsl.engine.settling import Settling
from netdsl.engine.speed.lone import LoneBuffers
from netdsl.engine.speed.products import room_for_products
from netdsl.engine.speed.tiers import bind, tiles_per_slice
from netdsl.engine.speed.tiles import (
    TileBuffers,
    reads_inputs_in_place,
    sequences_abreast,
    tile_width,
    tiled_set,
)
from netdsl.errors import TrainingError

if TYPE_CHECKING:
    from numpy.random import Generator


class Learner(NamedTuple):
    buffers: type[Buffers]
    generator: "Generator"  # for dropout


def pieces_of(
    circuit: Circuit, patterns: int, starts: Mask | None, through_time: int | None, cut: bool
) -> Pieces | None:
    return Pieces.of(patterns, starts, through_time, cut) if circuit.has_sequences else None


@dataclass(eq=False)
class Stage:
    circuit: Circuit
    values: Floats
    data: FlatPatterns  # becomes `Sequences` or `Settling`, where links are delayed
    pieces: Pieces | None
    _: KW_ONLY
    batch: int  # patterns, or pieces, that may go side by side
    in_tiles: bool  # or else one pattern at a time, with no gradient summed
    in_order: bool  # the whole set is presented again and again as it stands
    compiled: bool
    traced: bool
    learner: Learner | None = None

    def __post_init__(self) -> None:
        circuit, expansion, pieces = self.circuit, expansion_of(self.circuit), self.pieces
        if circuit.settle and self.in_tiles:
            raise TrainingError(
                "no gradient passes through a network that settles",
                fix="use `learn hebb`, or remove `settle`",
            )
        width, slots = self._width(), expansion.room_for(self.values)
        kind = self.learner.buffers if self.learner else TileBuffers if self.in_tiles else PatternBuffers
        if self.in_tiles and width == 1:
            kind = LoneBuffers
        has_targets = len(self.data.targets) > 0
        self.buffers = kind.zeroed(expansion.wiring, slots, width, self.batch, self.compiled, has_targets)
        if self.learner and circuit.dropout.any() and not circuit.settle:
            chance = expansion.per_row(circuit.dropout, float)
            self.buffers = with_dropout(self.buffers, chance, self.learner.generator)
        if self.compiled:
            self.buffers = replace(self.buffers, room=room_for_products(expansion.wiring, self.buffers))
        margin = tuple(one.repeat(width) for one in self.data.margin)
        # Not tiled so far; but with the buffers' type, the same compiled code serves either way.
        self.data = replace(self.data, margin=margin, tiled=np.empty(0, slots.dtype))
        if circuit.settle:
            self.data = Settling.from_patterns(self.data, circuit, bool(self.learner), self.traced)
        elif pieces:
            self.data = Sequences.from_patterns(self.data, circuit, self.buffers, pieces, self.traced)
        elif self.in_order and width > 1:
            self._tile(width)
        self.present = bind(type(self.data).present, self.compiled, self.data, expansion.wiring, self.buffers)
        turns = -(-width // LANES) if self.compiled else width  # a vector's patterns take the time of one
        ticks = pieces.longest if pieces else 1
        self.tiles_per_slice = tiles_per_slice(circuit, turns * ticks, self.compiled)

    def _width(self) -> int:
        if not self.in_tiles:
            return 1
        if pieces := self.pieces:
            return sequences_abreast(self.circuit, self.batch, pieces.bounds, bool(pieces.fresh.all()))
        return tile_width(self.circuit, max(1, self.batch), self.compiled)

    def _tile(self, width: int) -> None:
        data = self.data
        inputs, targets = (table.reshape(len(data.order), -1) for table in (data.inputs, data.targets))
        self.data = replace(data, tiled=tiled_set(inputs, targets, width, self.values.dtype))
        if self.learner and not self.traced and reads_inputs_in_place(self.circuit):
            self.buffers = replace(self.buffers, tiled=self.data.tiled)

    def gradient_sum(self, flat_spot: float) -> GradientSum:
        wiring = expansion_of(self.circuit).wiring
        return GradientSum(bind(sum_gradient, self.compiled, wiring, self.buffers, flat_spot))

    @property
    def contexts(self) -> Floats:
        """What one tile of ticks hands on to the next."""
        return self.data.state if isinstance(self.data, Sequences) else np.empty(0)

    def spread(self) -> None:
        """Take up the values as they are now."""
        expansion_of(self.circuit).spread(self.values, self.buffers.values)

    def gradient(self) -> Floats:
        return expansion_of(self.circuit).collected(self.buffers.gradient)
