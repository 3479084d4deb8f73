import os
import pkgutil
import subprocess
import sys
import tempfile
from importlib import import_module

import pytest

import fpdist
from fpdist import kernels
from fpdist.kernels.jit import cache_folder


def test_each_kernel_is_compiled_for_one_signature_only():
    baskets = [list(range(start, start + 70)) for start in range(4)]
    fpdist.mine(baskets, min_count=1, target="maximal", measures="p_value").rules.validate()
    fpdist.mine(baskets, min_count=1, max_length=2, prune_redundant=True).recommend([1])
    modules = [
        import_module(f"fpdist.kernels.{m.name}") for m in pkgutil.iter_modules(kernels.__path__)
    ]
    signatures = {
        name: f.signatures for m in modules for name, f in vars(m).items() if hasattr(f, "py_func")
    }
    assert len(signatures["search"]) == 1
    assert {name: found for name, found in signatures.items() if len(found) > 1} == {}


def test_without_a_writable_home_the_cache_is_a_private_temporary_folder(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda _: str(tmp_path / "file" / "cache"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = cache_folder.__wrapped__()
    assert os.path.dirname(folder) == str(tmp_path)
    assert os.stat(folder).st_mode & 0o777 == 0o700


@pytest.mark.slow
def test_no_kernel_reads_or_writes_out_of_bounds(tmp_path):
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = os.path.join(os.path.dirname(__file__), "..", "fpgrowth")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-x", tests], env=env, check=True)
