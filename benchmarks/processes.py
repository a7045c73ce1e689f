"""The time and the peak memory of a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path

NETDSL = [sys.executable, "-m", "netdsl"]
# As after an installation, where the bytecode is there already.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def measure(command: list[str], folder: Path, **environment: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    began = time.perf_counter()
    with (folder / "errors.txt").open("w+") as errors:
        process = subprocess.Popen(
            command, cwd=folder, env=ENVIRONMENT | environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} failed: {(folder / 'errors.txt').read_text()}")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
