"""Times netdsl beside its peers, and each command on small and large inputs."""

import argparse
import platform
from multiprocessing import get_context
from pathlib import Path

from benchmarks.parts import PARTS, RACES, report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--fann-data", type=Path, help="a folder with FANN's *.train sets")
    parser.add_argument("--tables", type=Path, help="a folder with the eight tables that `accuracy` names")
    parser.add_argument("--rounds", type=int, help="times that each figure is measured; by default 5")
    parser.add_argument("--only", default="", help="only the rows whose name has this in it")
    parser.add_argument("--quick", action="store_true", help=f"{', '.join(RACES)}: fewer rows, and 3 rounds")
    settings = parser.parse_args()
    settings.rounds = settings.rounds or (3 if settings.quick else 5)
    if unknown := set(settings.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    print(f"{platform.platform()}, Python {platform.python_version()}, {settings.rounds} rounds")
    for part in settings.parts or (RACES if settings.quick else PARTS):
        print(f"\n## {part}\n", flush=True)
        # Libraries fix their threads as they are loaded, so each part has a process of its own.
        process = get_context("spawn").Process(target=report, args=(part, settings))
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(process.exitcode)


if __name__ == "__main__":
    main()
