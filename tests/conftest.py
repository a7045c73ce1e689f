import ctypes
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, so examples would depend on test order.
providers.is_local_module_file = lambda path: False

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
CLASH = "under Wine, a process that has loaded both Graphviz and ONNX Runtime crashes"
# Collecting these would load ONNX Runtime. They run when named, so give them a process of their own.
collect_ignore = ["foreign/test_onnx_export.py", "foreign/test_onnx_windows.py"] if UNDER_WINE else []


def pytest_report_header():
    return [f"left out unless named: {file}; {CLASH}" for file in collect_ignore]


def pytest_runtest_setup(item):
    is_apart = any(map(item.path.match, collect_ignore))
    if UNDER_WINE and not is_apart and ("onnxruntime" in item.name or item.name.endswith("run[onnx.md]")):
        pytest.skip(CLASH)
    if UNDER_WINE and "dask_cluster" in item.name:
        pytest.skip("under Wine, Dask's scheduler never finishes setting its clock")


@pytest.fixture(scope="session")
def outside_data():
    """Other people's files and results, which lie beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data (SNNS, FANN, UCI) is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def rust_libraries():
    """For tests that need calamine or polars."""
    if sys.platform == "win32":
        try:
            ctypes.WinDLL("bcryptprimitives.dll")
        except OSError:
            pytest.skip("this Wine lacks bcryptprimitives.dll, which libraries written in Rust need")
