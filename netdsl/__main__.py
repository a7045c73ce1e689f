"""Starts the command. Nothing is imported before Ctrl-C can be caught."""

import gc
import os
import sys


def main() -> None:
    try:
        gc.disable()  # imports make many objects and no garbage
        from netdsl.cli.main import start

        status = start(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    if status == 130:
        os._exit(status)  # do not wait for the compiler or for workers
    gc.freeze()  # or Python searches all that is left for garbage as it ends
    sys.exit(status)


if __name__ == "__main__":
    main()
