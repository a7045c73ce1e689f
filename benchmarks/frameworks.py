"""A course's job in each framework, as its own experts would write it. Each epoch shuffles the set."""

from math import prod
from typing import Any

import numpy as np

import netdsl
from benchmarks.courses import MOMENTUM, Convolution, Course, Dense, Pooling, Recurrent
from benchmarks.products import multiplier, products


class Framework:
    """It goes on learning from call to call. A batch's gradient is the mean over its patterns or ticks."""

    def __init__(self, course: Course, precision: str) -> None:
        raise NotImplementedError

    def learn(self, epochs: int) -> float:
        """Gives the last epoch's cross-entropy per pattern."""
        raise NotImplementedError


class Netdsl(Framework):
    def __init__(self, course: Course, precision: str) -> None:
        lines = [f"precision {'single' if precision == 'float32' else 'double'}", *self._network(course)]
        rule = {"adam": "adam:", "momentum": f"backprop: momentum {MOMENTUM},", "online": "backprop:"}
        if course.batch > 1:
            step = f"rate {course.rate}, batch {course.batch}, mean"
        else:
            step = f"rate {course.rate / prod(course.inputs.shape[1:-1])}"  # it sums over a sequence's ticks
        self.patterns = prod(course.inputs.shape[:-1])
        self.training = netdsl.parse("\n".join(lines)).training(
            f"{rule[course.rule]} {step}, epochs 1000000", data=(course.inputs, course.targets), compiled=True
        )

    @staticmethod
    def _network(course: Course) -> list[str]:
        lines = [f"input n0{list(course.seen)}"]
        for n, (layer, _, shape) in enumerate(course.layers(), 1):
            neurons, links = f"n{n}{list(shape)}", f"n{n - 1} -> n{n}"
            match layer:
                case Convolution(_, window, stride, pad, kind):
                    links += f": window {window}, stride {stride}, pad {pad}, shared"
                    lines += [f"hidden {neurons}: {kind}, shared_threshold", links]
                case Pooling(window):
                    lines += [f"hidden {neurons}: max", f"{links}: window {window}, stride {window}"]
                case Recurrent():
                    lines += [f"hidden {neurons}: tanh", links, f"n{n} ~> n{n}"]
                case Dense(_, kind):
                    lines += [f"{'output' if kind == 'softmax' else 'hidden'} {neurons}: {kind}", links]
        return lines

    def learn(self, epochs: int) -> float:
        self.training.advance(epochs=epochs)
        return self.training.history[-1] / self.patterns


class Torch(Framework):
    """With fused optimizers, and no DataLoader."""

    def __init__(self, course: Course, precision: str) -> None:
        import torch
        from torch import nn

        class Elman(nn.RNN):
            def forward(self, x: Any) -> Any:
                return super().forward(x)[0]

        torch.manual_seed(0)
        kinds, parts = {"relu": nn.ReLU, "tanh": nn.Tanh, "softmax": nn.Identity}, []
        for layer, taken, _ in course.layers():
            match layer:
                case Convolution(planes, window, stride, pad, kind):
                    parts += [nn.Conv2d(taken[0], planes, window, stride, pad), kinds[kind]()]
                case Pooling(window):
                    parts += [nn.MaxPool2d(window)]
                case Recurrent(size):
                    parts += [Elman(taken[0], size, batch_first=True)]
                case Dense(size, kind):
                    parts += [nn.Flatten()] if len(taken) > 1 else []
                    parts += [nn.Linear(prod(taken), size), kinds[kind]()]
        self.torch, self.batch, dtype = torch, course.batch, getattr(torch, precision)
        self.net = nn.Sequential(*parts).to(dtype)
        self.inputs = torch.tensor(course.inputs, dtype=dtype).unflatten(-1, course.seen)
        self.classes = torch.tensor(course.targets.argmax(-1))
        if course.rule == "adam":
            self.rule = torch.optim.Adam(self.net.parameters(), course.rate, fused=True)
        else:
            momentum = MOMENTUM if course.rule == "momentum" else 0
            self.rule = torch.optim.SGD(self.net.parameters(), course.rate, momentum, fused=True)

    def learn(self, epochs: int) -> float:
        for _ in range(epochs):
            losses = []
            for rows in self.torch.randperm(len(self.inputs)).split(self.batch):
                self.rule.zero_grad()
                nets, classes = self.net(self.inputs[rows]).flatten(0, -2), self.classes[rows].flatten()
                loss = self.torch.nn.functional.cross_entropy(nets, classes)
                loss.backward()
                self.rule.step()
                losses.append(loss.detach())
        return float(self.torch.stack(losses).mean())


class Jax(Framework):
    """One `jit` over a `lax.scan` of the batches, with optax, and its state donated."""

    def __init__(self, course: Course, precision: str) -> None:
        import jax
        import optax
        from jax import numpy as jnp

        jax.config.update("jax_enable_x64", precision == "float64")
        momentum = MOMENTUM if course.rule == "momentum" else None
        rule = optax.adam(course.rate) if course.rule == "adam" else optax.sgd(course.rate, momentum)

        def loss(values: Any, x: Any, classes: Any) -> Any:
            nets = _jax_forward(course, values, x)
            return optax.softmax_cross_entropy_with_integer_labels(nets, classes).mean()

        def epoch(state: Any, order: Any, inputs: Any, classes: Any) -> Any:
            def update(state: Any, rows: Any) -> Any:
                error, gradient = jax.value_and_grad(loss)(state[0], inputs[rows], classes[rows])
                moves, memory = rule.update(gradient, state[1])
                return (optax.apply_updates(state[0], moves), memory), error

            state, errors = jax.lax.scan(update, state, order.reshape(-1, course.batch))
            return state, errors.mean()

        self.random, self.epoch = np.random.default_rng(0), jax.jit(epoch, donate_argnums=0)
        values = jax.tree.map(lambda array: jnp.asarray(array, precision), self._start(course))
        self.state = values, rule.init(values)
        self.data = jnp.asarray(course.inputs, precision), jnp.asarray(course.targets.argmax(-1))

    def _start(self, course: Course) -> list[Any]:
        def weights(*shape: int) -> Any:
            return self.random.uniform(-1, 1, shape) / prod(shape[:-1]) ** 0.5

        values: list[Any] = []
        for layer, taken, given in course.layers():
            match layer:
                case Convolution(planes, window):
                    values.append((weights(window, window, taken[0], planes), np.zeros(planes)))
                case Pooling():
                    values.append(())
                case Recurrent(size):
                    values.append((weights(*taken, size), np.zeros(size), weights(size, size)))
                case Dense():
                    values.append((weights(prod(taken), *given), np.zeros(given)))
        return values

    def learn(self, epochs: int) -> float:
        for _ in range(epochs):  # NumPy shuffles faster than JAX does on a CPU
            self.state, error = self.epoch(self.state, self.random.permutation(len(self.data[0])), *self.data)
        return float(error)


def _jax_forward(course: Course, values: Any, x: Any) -> Any:
    from jax import lax, nn
    from jax import numpy as jnp

    kinds = {"relu": nn.relu, "tanh": jnp.tanh, "softmax": lambda net: net}
    if len(course.seen) > 1:  # planes last, which is the faster layout
        x = x.reshape(-1, *course.seen).transpose(0, 2, 3, 1)
    for (layer, taken, given), own in zip(course.layers(), values, strict=True):
        match layer:
            case Convolution(_, _, stride, pad, kind):
                layout = "NHWC", "HWIO", "NHWC"
                net = lax.conv_general_dilated(x, own[0], [stride] * 2, [(pad, pad)] * 2, None, None, layout)
                x = kinds[kind](net + own[1])
            case Pooling(window):
                x = x.reshape(-1, given[1], window, given[2], window, given[0]).max((2, 4))
            case Recurrent(size):
                driven, rest = (x @ own[0] + own[1]).swapaxes(0, 1), jnp.zeros((len(x), size), x.dtype)
                x = lax.scan(lambda h, net, w=own[2]: (jnp.tanh(net + h @ w),) * 2, rest, driven)[1]
                x = x.swapaxes(0, 1)
            case Dense(_, kind):
                x = kinds[kind]((x.reshape(len(x), -1) if len(taken) > 1 else x) @ own[0] + own[1])
    return x


class Blas(Framework):
    """No learner: only the matrix products, on operands that stay in the cache as far as they fit."""

    def __init__(self, course: Course, precision: str) -> None:
        if course.inputs.ndim > 2 or not all(isinstance(layer, Dense) for layer in course.hidden):
            raise NotImplementedError
        sizes = [*course.seen, *(given[0] for _, _, given in course.layers())]
        self.multiply = multiplier(products(sizes, course.batch), precision)
        self.batches = len(course.inputs) // course.batch

    def learn(self, epochs: int) -> float:
        self.multiply(epochs * self.batches)
        return 0.0
