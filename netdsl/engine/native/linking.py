"""This machine as LLVM sees it, and object files made into code that it can run."""

import ctypes
import sys
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from netdsl.errors import TrainingError

_RELOCATION = {"x86": "static", "ppc": "pic"}  # as numba has found to work


@cache
def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def vector_bytes() -> int:
    """Of a register, on an x86 that multiplies and adds in one step; 0 on any other processor."""
    features = _processor()[1].split(",")
    return 64 if "+avx512f" in features else 32 if "+fma" in features else 0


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
        fix = "big jobs need it; see whether SELinux or the like forbids executable memory"
        raise TrainingError("this system does not let compiled code run", fix=fix) from error
    if sys.platform == "win32":  # it has several C libraries, and a cached run must round as the first did
        llvm.add_symbol("pow", ctypes.cast(ctypes.cdll.ucrtbase.pow, ctypes.c_void_p).value)
    machine = target_machine()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(f'target triple = "{machine.triple}"'), machine)


def link(code: bytes, name: str) -> int:
    """The address of the function of that name. One thread at a time."""
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    # LLVM tells of a missing symbol only when it is given more. Else the call would crash without a word.
    engine.add_module(llvm.parse_assembly(""))
    engine.finalize_object()
    return int(engine.get_function_address(name))
