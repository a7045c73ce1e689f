"""Makes this folder's files, and notes their sources' answers. Needs torch, onnxscript and skl2onnx."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

HERE = Path(__file__).parent


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Sequential(nn.Linear(6, 3), nn.BatchNorm1d(3), nn.LeakyReLU(0.2), nn.Dropout(0.5))
        self.second, self.last = nn.Linear(3, 3), nn.Linear(9, 2, bias=False)

    def forward(self, x):
        x = x.view(x.size(0), -1)
        h = self.first((x - 0.5) / 2)
        h = torch.tanh(h + nn.functional.softplus(self.second(h)))
        return self.last(torch.cat([h, x], dim=1)).softmax(dim=1)


def main():
    torch.manual_seed(0)
    answers = {}
    network, x = Residual(), torch.randn(4, 2, 3)
    network(3 * torch.randn(20, 2, 3))  # gives the batch normalisation figures of its own
    network.eval()
    axes = {"input_names": ["x"], "dynamic_axes": {"x": {0: "patterns"}}}
    torch.onnx.export(network, (x,), HERE / "torchscript.onnx", dynamo=False, **axes)
    torch.onnx.export(
        network, (x,), HERE / "dynamo.onnx", dynamic_shapes=[{0: "patterns"}], external_data=False
    )
    for name in "torchscript", "dynamo":
        answers[name] = {"inputs": x.tolist(), "outputs": network(x).tolist()}
        model = onnx.load(HERE / f"{name}.onnx")
        for node in model.graph.node:  # stack traces, with the paths of the computer
            del node.metadata_props[:]
            node.doc_string = ""
        onnx.save(model, HERE / f"{name}.onnx")

    iris = load_iris()
    pipeline = make_pipeline(StandardScaler(), MLPClassifier((3,), solver="lbfgs", alpha=1, random_state=0))
    pipeline.fit(iris.data, iris.target_names[iris.target])
    rows = iris.data[::40]
    onnx.save(to_onnx(pipeline, rows.astype(np.float32)), HERE / "iris.onnx")
    answers["iris"] = {"inputs": rows.tolist(), "outputs": pipeline.predict_proba(rows).tolist()}
    (HERE / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
