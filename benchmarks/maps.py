"""Kohonen maps beside MiniSom: the time for an update, and the quality after the same number of them."""

import time
from argparse import Namespace
from statistics import median

import numpy as np
from minisom import MiniSom

import netdsl
from benchmarks.tables import figure, head, ratio, row
from benchmarks.workloads import patterns

_RADII = (1, 2, 3)  # MiniSom's σ; 1 is its default


def report(settings: Namespace) -> None:
    print("µs per update; then the quantisation error / the topographic error.\n")
    head("map", "netdsl", "MiniSom", "ratio", "netdsl", *(f"MiniSom σ = {sigma}" for sigma in _RADII))
    square = np.random.default_rng(0).random((1000, 2))
    iris, digits = patterns(4, 3, "iris")[0], patterns(64, 10, "digits")[0]
    for name, shape, data in (
        ("square", (10, 10), square),
        ("iris", (10, 10), iris),
        ("digits", (10, 10), digits),
        ("cube", (7, 19), np.random.default_rng(1).random((800, 11))),
        ("colours", (40, 40), np.random.default_rng(2).random((100, 3))),
        ("cube", (28, 21), np.random.default_rng(3).random((120, 15))),
    ):
        if settings.only not in name:
            continue
        model = netdsl.parse(
            f"input x[{data.shape[1]}]\noutput map{list(shape)}: winner\nx -> map\nlearn kohonen"
        )
        ours, theirs, quality = [], [], []
        for seed in range(settings.rounds):
            result = model.train(data=(data, None), seed=seed, compiled=True)
            step = result.steps[0]
            updates, errors = step.epochs * len(data), [(result.sets["train"].error, step.topographic_error)]
            ours.append(step.seconds / updates)
            seconds = []
            for sigma in _RADII:
                peer = MiniSom(*shape, data.shape[1], sigma=sigma, random_seed=seed)
                peer.random_weights_init(data)
                began = time.perf_counter()
                peer.train(data, updates, random_order=True)
                seconds.append(time.perf_counter() - began)
                errors.append((peer.quantization_error(data), peer.topographic_error(data)))
            theirs.append(min(seconds) / updates)
            quality.append(errors)
        times = (figure(median(found) * 1e6) for found in (ours, theirs))
        errors = (
            f"{quantisation:#.3g} / {topographic:.3f}"
            for quantisation, topographic in np.mean(quality, axis=0)
        )
        row(f"{name} {shape[0]} × {shape[1]}", *times, ratio(theirs, ours)[1], *errors)
