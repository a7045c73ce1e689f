import os
from pathlib import Path

import pytest

from netdsl.engine.native import caching
from netdsl.engine.native.caching import keep, recall

cache_folder = caching.cache_folder.__wrapped__
with_modes = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes or user numbers")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    return cache_folder("a machine")


def test_sources_that_have_changed_since_they_were_loaded_get_no_cache(folder, monkeypatch):
    assert folder
    monkeypatch.setattr(caching, "LOADED_AT", 0.0)
    assert cache_folder("a machine") is None


def test_code_is_refused_with_any_byte_changed_or_lost(folder):
    keep(file := folder / "kernel", b"some code")
    assert recall(file) == b"some code"
    whole = file.read_bytes()
    for n, byte in enumerate(whole):
        for damaged in (whole[:n], whole[:n] + bytes([byte ^ 1]) + whole[n + 1 :], whole + bytes([byte])):
            file.write_bytes(damaged)
            assert recall(file) is None


def test_code_is_refused_for_another_kernel_or_machine(folder):
    keep(folder / "kernel", b"some code")
    for other in (folder / "another kernel", cache_folder("another machine") / "kernel"):
        other.write_bytes((folder / "kernel").read_bytes())
        assert recall(other) is None


@with_modes
@pytest.mark.parametrize("mode", [0o777, 0o770, 0o1777, 0o755])
def test_a_folder_that_others_can_enter_is_not_used(folder, mode, caplog):
    folder.chmod(mode)
    assert cache_folder("a machine") is None
    assert f"not kept in {folder}" in caplog.text


@with_modes
def test_another_users_folder_or_file_is_not_used(folder, monkeypatch):
    keep(folder / "kernel", b"some code")
    monkeypatch.setattr(caching, "_USER", os.geteuid() + 1)
    assert recall(folder / "kernel") is None
    assert cache_folder("a machine") is None


@pytest.mark.skipif(os.name != "nt", reason="elsewhere, the folder's mode decides")
def test_a_folder_outside_the_profile_is_not_used(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "profile")
    monkeypatch.setattr(caching, "user_cache_path", lambda: tmp_path / "profile")
    assert cache_folder("a machine") is None


def test_there_is_no_folder_where_none_can_be_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    assert cache_folder("a machine") is None
