import ctypes
import subprocess
import sys

import llvmlite.binding as llvm
import pytest

import netdsl
from netdsl.engine.native import linking


def test_a_missing_symbol_is_named_before_any_call():
    script = """
from netdsl.engine.native.linking import link, llvm, target_machine
module = llvm.parse_assembly("declare void @nowhere() define void @f() { call void @nowhere() ret void }")
module.triple = target_machine().triple
link(target_machine().emit_object(module), "f")
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True)
    assert done.returncode != 0
    assert b"Symbol not found: nowhere" in done.stderr.replace(b"_nowhere", b"nowhere")  # as macOS spells it


@pytest.mark.skipif(sys.platform != "win32", reason="other systems have one C library")
def test_pow_is_that_of_pythons_c_library_whatever_was_imported():
    old, own = (ctypes.cast(c.pow, ctypes.c_void_p).value for c in (ctypes.cdll.msvcrt, ctypes.cdll.ucrtbase))
    llvm.add_symbol("pow", old)
    linking._engine.__wrapped__()
    assert llvm.address_of_symbol("pow") == own


def test_a_system_that_forbids_compiled_code_gets_an_error(monkeypatch):
    def refuse():
        raise OSError(13, "cannot allocate executable memory")

    monkeypatch.setattr(llvm, "check_jit_execution", refuse)
    with pytest.raises(netdsl.NetError, match="does not let compiled code run"):
        linking._engine.__wrapped__()
