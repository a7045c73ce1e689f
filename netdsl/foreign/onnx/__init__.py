"""Converts networks to and from ONNX, exactly or not at all. It needs the extra `onnx`."""

from importlib.util import find_spec

from netdsl.errors import UsageError

if find_spec("onnx") is None:
    raise UsageError(
        "converting to or from ONNX needs the package `onnx`, which is not installed",
        fix="install it with `pip install onnx`, or install netdsl with its extra `onnx`",
    )
