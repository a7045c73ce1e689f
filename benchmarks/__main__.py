"""Times netdsl beside its peers, and each command on small and large inputs."""

import argparse
import importlib
import os
import platform
from pathlib import Path

PARTS = ("training", "maps", "startup", "scaling", "reading", "accuracy")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
parser.add_argument("--fann-data", type=Path, help="a folder with FANN's *.train sets")
parser.add_argument("--tables", type=Path, help="a folder with the eight tables that `accuracy` names")
parser.add_argument("--rounds", type=int, default=5, help="times that each figure is measured")
parser.add_argument("--only", default="", help="only the rows whose name has this in it")
settings = parser.parse_args()

# One thread for everyone. This must come before the libraries are loaded.
os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
print(f"{platform.platform()}, Python {platform.python_version()}, {settings.rounds} rounds")
for part in settings.parts or PARTS:
    if part not in PARTS:
        parser.error(f"there is no part {part}")
    print(f"\n## {part}\n")
    importlib.import_module(f"benchmarks.{part}").report(settings)
