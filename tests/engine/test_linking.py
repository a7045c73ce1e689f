import ctypes
import sys

import llvmlite.binding as llvm
import pytest

import netdsl
from netdsl.engine.native import linking


def object_file(machine, name, callee):
    """Its function hands two numbers on to the callee."""
    module = llvm.parse_assembly(f"""
        declare double @{callee}(double, double)
        define double @{name}(double %x, double %y) {{
            %z = call double @{callee}(double %x, double %y)
            ret double %z
        }}""")
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return machine.emit_object(module)


def linked(name, callee):
    address = linking.link(object_file(linking.target_machine(), name, callee), name)
    return ctypes.CFUNCTYPE(*[ctypes.c_double] * 3)(address)


@pytest.mark.parametrize("system", ["unknown-linux-gnu", "apple-darwin"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_undefined_symbols_are_found_in_each_systems_object_files(processor, system):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(f"{processor}-{system}").create_target_machine(codemodel="large")
    assert linking.undefined_symbols(object_file(machine, "own", "_foreign")) == {"_foreign"}


def test_a_missing_symbol_is_named_and_spoils_no_later_code():
    with pytest.raises(netdsl.NetError, match="needs no_such_function"):
        linked("lacking", "no_such_function")
    assert linked("power", "pow")(2, 10) == 1024


@pytest.mark.skipif(sys.platform != "win32", reason="other systems have one C library")
def test_pow_is_that_of_pythons_c_library_whatever_was_imported():
    old, own = (ctypes.cast(c.pow, ctypes.c_void_p).value for c in (ctypes.cdll.msvcrt, ctypes.cdll.ucrtbase))
    llvm.add_symbol("pow", old)
    assert linked("another_power", "pow")(2, 10) == 1024
    assert llvm.address_of_symbol("pow") == own


def test_a_system_that_forbids_compiled_code_gets_an_error(monkeypatch):
    def refuse():
        raise OSError(13, "cannot allocate executable memory")

    monkeypatch.setattr(llvm, "check_jit_execution", refuse)
    monkeypatch.setattr(linking, "_engine", linking._engine.__wrapped__)
    with pytest.raises(netdsl.NetError, match="does not let compiled code run"):
        linked("forbidden", "pow")
