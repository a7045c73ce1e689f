"""Each simulator behind one interface: made afresh from a workload, it trains and tells its error."""

import ctypes
import ctypes.util
import math
import time
import warnings
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks.products import multiplier, products
from benchmarks.workloads import Workload


class Contender:
    def __init__(self, workload: Workload, online: bool, seed: int) -> None:
        self.workload, self.online, self.seed = workload, online, seed

    def learn(self, epochs: int) -> None:
        raise NotImplementedError

    def seconds(self, epochs: int) -> float:
        began = time.perf_counter()
        self.learn(epochs)
        return time.perf_counter() - began

    def outputs(self) -> Any:
        raise NotImplementedError

    def error(self) -> float:
        return float(np.mean((self.outputs() - self.workload.targets) ** 2))


class Netdsl(Contender):
    def seconds(self, epochs: int) -> float:
        """The whole step: laying out the patterns, the epochs, and keeping their history."""
        load = self.workload
        step = f"backprop: rate {load.rate}, order given," if self.online else "rprop:"
        data = load.inputs, load.targets
        self.result = load.model().train(f"{step} epochs {epochs}", data=data, seed=self.seed, compiled=True)
        return self.result.steps[0].seconds

    def error(self) -> float:
        return 2 * self.result.sets["train"].error / self.workload.targets.size


class Fann(Contender):
    """With the exact sigmoid and the plain squared error. Its RPROP is the same variant as ours."""

    library, number = "doublefann", ctypes.c_double
    _INCREMENTAL, _RPROP, _SIGMOID, _LINEAR_ERROR = 0, 2, 3, 0

    def __init__(self, workload: Workload, online: bool, seed: int) -> None:
        super().__init__(workload, online, seed)
        if not (path := ctypes.util.find_library(self.library)):
            raise ImportError("FANN is not installed (Debian: libfann-dev)")
        self.fann = fann = ctypes.CDLL(path)
        for maker in ("standard_array", "shortcut_array", "sparse_array", "train_from_callback"):
            getattr(fann, f"fann_create_{maker}").restype = ctypes.c_void_p
        fann.fann_run.restype = ctypes.POINTER(self.number)
        layers = len(workload.sizes), (ctypes.c_uint * len(workload.sizes))(*workload.sizes)
        if workload.shortcuts:
            self.net = ctypes.c_void_p(fann.fann_create_shortcut_array(*layers))
        else:
            self.net = ctypes.c_void_p(
                fann.fann_create_sparse_array(ctypes.c_float(workload.density), *layers)
            )
        fann.fann_set_activation_function_hidden(self.net, self._SIGMOID)
        fann.fann_set_activation_function_output(self.net, self._SIGMOID)
        fann.fann_set_train_error_function(self.net, self._LINEAR_ERROR)
        fann.fann_set_training_algorithm(self.net, self._INCREMENTAL if online else self._RPROP)
        fann.fann_set_learning_rate(self.net, ctypes.c_float(workload.rate))
        reach = min(0.5, (6 / workload.sizes[0]) ** 0.5)
        ctypes.CDLL(None).srand(seed + 1)
        fann.fann_randomize_weights(self.net, self.number(-reach), self.number(reach))
        self.inputs, targets = (
            np.ascontiguousarray(x, self.number) for x in (workload.inputs, workload.targets)
        )

        @ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * 3, *[ctypes.c_void_p] * 2)
        def fill(p: int, _inputs: int, _outputs: int, x: int, y: int) -> None:
            ctypes.memmove(x, self.inputs[p].ctypes.data, self.inputs[p].nbytes)
            ctypes.memmove(y, targets[p].ctypes.data, targets[p].nbytes)

        self.data = ctypes.c_void_p(
            fann.fann_create_train_from_callback(*self.inputs.shape, targets.shape[1], fill)
        )

    def learn(self, epochs: int) -> None:
        self.fann.fann_train_on_data(self.net, self.data, epochs, 0, ctypes.c_float(-1))

    def outputs(self) -> Any:
        count = self.workload.sizes[-1]
        return np.array(
            [self.fann.fann_run(self.net, ctypes.c_void_p(x.ctypes.data))[:count] for x in self.inputs]
        )

    def __del__(self) -> None:
        if hasattr(self, "data"):
            self.fann.fann_destroy_train(self.data)
            self.fann.fann_destroy(self.net)


class SingleFann(Fann):
    library, number = "floatfann", ctypes.c_float


class Torch(Contender):
    """Dense layers, masked where the network is thinned: its sparse tensors are slower at these sizes."""

    precision = "float64"

    def __init__(self, workload: Workload, online: bool, seed: int) -> None:
        import torch

        super().__init__(workload, online, seed)
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        self.torch, dtype, sizes = torch, getattr(torch, self.precision), workload.sizes
        shapes = (
            [(sum(sizes[:n]), sizes[n]) for n in range(1, len(sizes))]
            if workload.shortcuts
            else pairwise(sizes)
        )
        self.layers = torch.nn.ModuleList(torch.nn.Linear(*shape, dtype=dtype) for shape in shapes)
        self.masks = [(torch.rand_like(layer.weight) < workload.density).to(dtype) for layer in self.layers]
        self.inputs, self.targets = (
            torch.tensor(x, dtype=dtype) for x in (workload.inputs, workload.targets)
        )
        values = self.layers.parameters()
        self.rule = (
            torch.optim.SGD(values, workload.rate) if online else torch.optim.Rprop(values, 0.1, foreach=True)
        )

    def _forward(self, x: Any) -> Any:
        for layer, mask in zip(self.layers, self.masks, strict=True):
            weight = layer.weight * mask if self.workload.density < 1 else layer.weight
            out = self.torch.nn.functional.linear(x, weight, layer.bias).sigmoid()
            x = self.torch.cat([x, out], dim=-1) if self.workload.shortcuts else out
        return out

    def learn(self, epochs: int) -> None:
        batches = (
            list(zip(self.inputs, self.targets, strict=True))
            if self.online
            else [(self.inputs, self.targets)]
        )
        for x, y in batches * epochs:
            self.rule.zero_grad()
            (self.torch.nn.functional.mse_loss(self._forward(x), y, reduction="sum") / 2).backward()
            self.rule.step()

    def outputs(self) -> Any:
        return self._forward(self.inputs).detach().numpy()


class SingleTorch(Torch):
    precision = "float32"


class Jax(Contender):
    """All the epochs in one `jit`, with optax. Layers are masked as in PyTorch."""

    def __init__(self, workload: Workload, online: bool, seed: int) -> None:
        import jax

        jax.config.update("jax_enable_x64", True)
        super().__init__(workload, online, seed)
        random, sizes, self.values, self.masks = np.random.default_rng(seed), workload.sizes, [], []
        for n in range(1, len(sizes)):
            shape = sum(sizes[:n]) if workload.shortcuts else sizes[n - 1], sizes[n]
            reach = min(0.5, (6 / shape[0]) ** 0.5)
            self.values.append(
                (random.uniform(-reach, reach, shape), random.uniform(-reach, reach, sizes[n]))
            )
            self.masks.append(
                1.0 * (random.random(shape) < workload.density) if workload.density < 1 else None
            )
        self.values, self.masks, self.data = jax.device_put(
            (self.values, self.masks, (workload.inputs, workload.targets))
        )
        self.forward, self.train = _jax_functions(workload.shortcuts, workload.rate if online else None)

    def learn(self, epochs: int) -> None:
        self.values = self.train(self.values, self.masks, self.data, epochs)
        self.values[0][0].block_until_ready()

    def outputs(self) -> Any:
        return np.asarray(self.forward(self.values, self.masks, self.data[0]))


@cache
def _jax_functions(shortcuts: bool, online_rate: float | None) -> tuple[Any, Any]:
    """Kept, so that each shape is compiled once."""
    import jax
    import optax

    rule = optax.sgd(online_rate) if online_rate else optax.rprop(0.1)

    def forward(values: Any, masks: Any, x: Any) -> Any:
        for (w, bias), mask in zip(values, masks, strict=True):
            out = jax.nn.sigmoid(x @ (w if mask is None else w * mask) + bias)
            x = jax.numpy.concatenate([x, out], axis=-1) if shortcuts else out
        return out

    def train(values: Any, masks: Any, data: Any, epochs: int) -> Any:
        def update(state: Any, batch: Any) -> Any:
            gradient = jax.grad(lambda at: optax.l2_loss(forward(at, masks, batch[0]), batch[1]).sum())
            moves, memory = rule.update(gradient(state[0]), state[1])
            return (optax.apply_updates(state[0], moves), memory), None

        def epoch(_: int, state: Any) -> Any:
            return (jax.lax.scan(update, state, data) if online_rate else update(state, data))[0]

        return jax.lax.fori_loop(0, epochs, epoch, (values, rule.init(values)))[0]

    return jax.jit(forward), jax.jit(train)


class ScikitLearn(Contender):
    """The nearest that it has: linear outputs, and Adam on the whole set in place of RPROP."""

    def __init__(self, workload: Workload, online: bool, seed: int) -> None:
        from sklearn.neural_network import MLPRegressor

        if workload.shortcuts or workload.density < 1:
            raise NotImplementedError
        super().__init__(workload, online, seed)
        rule = (
            {"solver": "sgd", "batch_size": 1, "momentum": 0}
            if online
            else {"batch_size": len(workload.inputs)}
        )
        self.net = MLPRegressor(
            hidden_layer_sizes=workload.sizes[1:-1],
            activation="logistic",
            learning_rate_init=workload.rate / 10 if online else 0.01,
            alpha=0,
            shuffle=False,
            n_iter_no_change=10**9,
            random_state=seed,
            **rule,
        )

    def learn(self, epochs: int) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.net.set_params(max_iter=epochs).fit(self.workload.inputs, self.workload.targets.squeeze())

    def outputs(self) -> Any:
        return self.net.predict(self.workload.inputs).reshape(self.workload.targets.shape)


class Blas(Contender):
    """No learner: only the matrix products of a whole batch, in tiles that stay in the cache."""

    _TILE = 128

    def __init__(self, workload: Workload, online: bool, seed: int) -> None:
        if online or workload.shortcuts or workload.density < 1 or len(workload.inputs) < self._TILE:
            raise NotImplementedError
        super().__init__(workload, online, seed)
        self.multiply = multiplier(products(workload.sizes, self._TILE), "float64")

    def seconds(self, epochs: int) -> float:
        tiles = len(self.workload.inputs) / self._TILE
        return super().seconds(math.ceil(epochs * tiles)) * epochs * tiles / math.ceil(epochs * tiles)

    def learn(self, epochs: int) -> None:
        self.multiply(epochs)

    def error(self) -> float:
        return 0.0


PEERS = {
    "FANN": Fann,
    "PyTorch": Torch,
    "JAX": Jax,
    "scikit-learn": ScikitLearn,
    "FANN float32": SingleFann,
    "PyTorch float32": SingleTorch,
    "BLAS alone": Blas,
}
