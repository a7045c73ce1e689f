"""Prints a workbook's cells as JSON lines. `workbook.py` runs this as a process of its own.

calamine sets aside memory for a sheet's whole rectangle, and ends its process if that fails. One stray
cell far from the data, or a damaged file, must not take a notebook's kernel with it.

Standard input is the workbook. The arguments are the most cells to print, and a sheet's name or null.
An object comes before each sheet's rows, and a row is [its number, its cells].
"""

import io
import json
import os
import sys
import threading
import time
from typing import Any

_MEMORY = 1_500_000_000


def limit_memory(most: int) -> None:
    """Windows has no such limit, but refuses at once what it cannot supply."""
    if sys.platform != "win32":
        import resource

        def watch() -> None:
            unit = 1 if sys.platform == "darwin" else 1024
            while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit < most:
                time.sleep(0.02)
            print("MemoryError", file=sys.stderr, flush=True)
            os._exit(1)

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        try:
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
        except (ValueError, OSError):  # as on macOS, which grants any amount and then swaps
            threading.Thread(target=watch, daemon=True).start()


def _print_cells(most: int, wanted: str | None) -> None:
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0")
        return cell.value if isinstance(cell, CellError) else str(cell).replace("\0", " ").strip()

    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    for about in book.sheets_metadata:
        shown = (
            about.name.casefold() == wanted.casefold()
            if wanted
            else about.visible == SheetVisibleEnum.Visible
        )
        if not shown or about.typ != SheetTypeEnum.WorkSheet:
            print(json.dumps({"name": about.name, "end": (0, 0), "left": 0, "cells": 0}))
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        top, left = sheet.start or (0, 0)
        cells = sheet.height * sheet.width
        print(json.dumps({"name": about.name, "end": sheet.end, "left": left, "cells": cells}))
        most -= cells
        if most < 0:
            return
        rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
        for row, values in enumerate(rows, top + 1):
            if values.count("") < len(values) and any(texts := list(map(text, values))):
                print(json.dumps([row, texts]))


if __name__ == "__main__":
    limit_memory(_MEMORY)
    _print_cells(int(sys.argv[1]), json.loads(sys.argv[2]))
