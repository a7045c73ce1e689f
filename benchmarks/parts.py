"""The parts of the benchmark, and the threads that each may use."""

import importlib
import os
from argparse import Namespace

RACES = ("training", "batches", "single", "networks")
PARTS = (*RACES, "maps", "seeds", "compiling", "startup", "scaling", "reading", "whole", "accuracy")
_ON_ALL_CORES = ("single", "seeds", "whole")


def report(part: str, settings: Namespace) -> None:
    """In a process that has loaded no numerical library yet."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(os.cpu_count() if part in _ON_ALL_CORES else 1)
    if part in RACES and part not in _ON_ALL_CORES and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(
            0, {max(os.sched_getaffinity(0))}
        )  # JAX starts a thread for each core it may use
    importlib.import_module(f"benchmarks.{part}").report(settings)
