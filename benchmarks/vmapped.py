"""The peer of `benchmarks.seeds`: python vmapped.py DATA WAY SEEDS EPOCHS"""

import sys
from typing import Any

import jax
import numpy as np
import optax
from jax.numpy import sign, where

jax.config.update("jax_enable_x64", True)
data, way, seeds, epochs = *sys.argv[1:3], *map(int, sys.argv[3:])
if data == "xor":
    inputs, targets, hidden = (
        np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]),
        np.array([[0.0], [1], [1], [0]]),
        2,
    )
else:
    inputs, targets, hidden = np.eye(10), np.eye(10), 5


def rprop(gradient: Any, memory: Any) -> Any:
    """The variant that netdsl has; optax's takes ten times the epochs here."""
    turns = jax.tree.map(lambda g, last: g * last, gradient, memory[1])
    factors = jax.tree.map(lambda turn: where(turn < 0, 0.5, where(turn > 0, 1.2, 1.0)), turns)
    steps = jax.tree.map(lambda step, factor: (step * factor).clip(1e-6, 50), memory[0], factors)
    kept = jax.tree.map(lambda g, turn: where(turn < 0, 0.0, g), gradient, turns)
    return jax.tree.map(lambda g, step: -sign(g) * step, kept, steps), (steps, kept)


def rprop_start(values: Any) -> Any:
    return optax.tree.full_like(values, 0.1), optax.tree.zeros_like(values)


rule = optax.sgd(0.5) if way == "online" else optax.GradientTransformation(rprop_start, rprop)


def outputs(values: Any, x: Any) -> Any:
    w1, b1, w2, b2 = values
    return jax.nn.sigmoid(jax.nn.sigmoid(x @ w1 + b1) @ w2 + b2)


def is_correct(values: Any) -> Any:
    return (abs(outputs(values, inputs) - targets) < 0.4).all()


def update(state: Any, batch: Any) -> Any:
    gradient = jax.grad(lambda at: optax.l2_loss(outputs(at, batch[0]), batch[1]).sum())(state[0])
    moves, memory = rule.update(gradient, state[1])
    return (optax.apply_updates(state[0], moves), memory), None


def epoch(carried: Any) -> Any:
    count, state = carried
    patterns = inputs, targets
    return count + 1, (jax.lax.scan(update, state, patterns) if way == "online" else update(state, patterns))[
        0
    ]


def goes_on(carried: Any) -> Any:
    count, (values, _) = carried
    return (count < epochs) & ~is_correct(values) if "until" in way else count < epochs


def train(values: Any) -> Any:
    count, (values, _) = jax.lax.while_loop(goes_on, epoch, (0, (values, rule.init(values))))
    return count, is_correct(values)


shapes = (inputs.shape[1], hidden), (hidden,), (hidden, targets.shape[1]), (targets.shape[1],)
random = np.random.default_rng(0)
counts, correct = jax.jit(jax.vmap(train))([random.uniform(-0.5, 0.5, (seeds, *shape)) for shape in shapes])
print(f"{np.mean(np.asarray(correct)):.0%} correct, after {np.mean(np.asarray(counts)):.0f} epochs")
