"""This machine as LLVM sees it, and object files made into code that it can run."""

import ctypes
import struct
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from netdsl.errors import TrainingError

_RELOCATION = {"x86": "static", "ppc": "pic"}  # as numba has found to work
_LINKERS_OWN = {"", "_GLOBAL_OFFSET_TABLE_", ".TOC."}
_MACH_O, _MACH_O_SYMBOLS = b"\xcf\xfa\xed\xfe", 2
_WAY_OUT = "in Python, `compiled=False` does without compiled code"


@cache
def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def machine_name() -> str:
    """Code for one machine may be run on any other of the same name."""
    return " ".join((llvm.get_process_triple(), *_processor(), llvmlite.__version__))


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        *_processor(), opt=2, reloc=_RELOCATION.get(target.name[:3], "default"), jit=True
    )


@cache
def _engine() -> Any:
    """Holds all the code that is loaded."""
    try:
        llvm.check_jit_execution()
    except OSError as error:
        raise TrainingError("this system does not let compiled code run", fix=_WAY_OUT) from error
    machine = target_machine()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(f'target triple = "{machine.triple}"'), machine)


def link(code: bytes, name: str) -> int:
    """The address of the function of that name. One thread at a time."""
    engine = _engine()  # first, since it makes the process's own symbols known
    # LLVM would leave 0 for such an address, and the process would die without a word.
    if missing := sorted(symbol for symbol in undefined_symbols(code) if not _provide(symbol)):
        raise TrainingError(f"compiled code needs {', '.join(missing)}, which is not to be had", fix=_WAY_OUT)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return int(engine.get_function_address(name))


def _provide(symbol: str) -> bool:
    # Windows has several C libraries, and which one's `pow` LLVM takes depends on what has been imported.
    if sys.platform == "win32" and (function := getattr(ctypes.cdll.ucrtbase, symbol, None)):
        llvm.add_symbol(symbol, ctypes.cast(function, ctypes.c_void_p).value)
    return bool(llvm.address_of_symbol(symbol))


def undefined_symbols(code: bytes) -> set[str]:
    """The object file is Mach-O on macOS, and ELF elsewhere, even on Windows."""
    return set((_in_mach_o if code.startswith(_MACH_O) else _in_elf)(code)) - _LINKERS_OWN


def _in_elf(code: bytes) -> Iterator[str]:
    tables = {section.name(): section.data() for section in llvm.ObjectFileRef.from_data(code).sections()}
    for start, section in struct.iter_unpack("=I2xH16x", tables[b".symtab"]):
        if not section:
            yield _text(tables[b".strtab"], start)


def _in_mach_o(code: bytes) -> Iterator[str]:
    at = 32  # past the header, to the load commands
    while (command := struct.unpack_from("<5I", code, at))[0] != _MACH_O_SYMBOLS:
        at += command[1]
    first, count, names = command[2:]
    for start, section in struct.iter_unpack("<IxB10x", code[first : first + 16 * count]):
        if not section:
            yield _text(code, names + start).removeprefix("_")


def _text(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode()
