import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import pyarrow as pa
import pytest

import fpdist
from fpdist import kernels
from fpdist.kernels import jit, tails
from fpdist.kernels.cache import cache_folder


def test_each_kernel_is_compiled_for_one_signature_only():
    baskets = [list(range(start, start + 70)) for start in range(4)]
    fpdist.mine(baskets, min_count=1, target="maximal", measures="p_value").rules.validate()
    fpdist.mine(baskets, min_count=1, max_length=2, prune_redundant=True).recommend([1])
    table = pa.table({"items": baskets, "shopper": [1, 1, 2, None]})
    fpdist.mine(table, customer_col="shopper", max_length=2, significance=1).evaluate(table[1:])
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
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = cache_folder.__wrapped__()
    assert os.path.dirname(folder) == str(tmp_path)
    assert os.stat(folder).st_mode & 0o777 == 0o700


def test_versions_that_are_long_unused_are_removed(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    current = cache_folder.__wrapped__()
    stale, recent = (current.with_name(current.name[:-16] + end) for end in ("stale", "recent"))
    other = tmp_path / "other"
    for folder, days in [(current, 99), (stale, 15), (recent, 13), (other, 99)]:
        (folder / "code").mkdir(parents=True)
        os.utime(folder, (0, time.time() - days * 24 * 3600))
    assert cache_folder.__wrapped__() == current
    assert set(tmp_path.iterdir()) == {current, recent, other}
    assert (current / "code").exists()


@pytest.mark.portable
def test_this_numba_has_the_undocumented_names_that_save_time():
    options = dict.fromkeys(["_nrt", "no_cfunc_wrapper", "no_cpython_wrapper"], True)
    assert jit._known(**options, no_such_option=True) == options
    cache = tails.upper_tail._cache
    assert cache.load_overload == cache._load_overload


def python(code, folder, cache):
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout


@pytest.mark.slow
def test_a_copy_at_another_path_compiles_nothing_and_adds_nothing(tmp_path):
    code = """if True:
        import numpy as np, fpdist.kernels.tails as tails
        both, left, right, total, out = np.array([[1.0], [1], [1], [4], [0]])
        tails.upper_tail(both, left, right, total, out)
        print(tails.__file__, round(out[0], 9), len(tails.upper_tail.stats.cache_hits))"""
    cached = []
    for hits, folder in enumerate([tmp_path / "application-1", tmp_path / "application-2"]):
        shutil.copytree(Path(fpdist.__file__).parent, folder / "fpdist", copy_function=shutil.copy)
        said = python(code, folder, tmp_path / "cache").decode()
        assert said == f"{folder}/fpdist/kernels/tails.py 0.25 {hits}\n"
        cached.append({file: file.stat().st_mtime for file in tmp_path.glob("cache/*/**/*.*")})
    assert cached[0] == cached[1]


@pytest.mark.slow
def test_the_kernels_work_without_the_undocumented_names(tmp_path):
    code = """if True:
        import fpdist, fpdist.kernels.jit as jit
        jit.import_module = lambda name: __import__("no_such_module")
        assert jit._known(_nrt=False) == {}
        print(sorted(fpdist.mine([[1, 2], [1]], min_count=1).itemsets["freq"].to_pylist()))"""
    assert python(code, tmp_path, tmp_path) == b"[1, 1, 2]\n"


@pytest.mark.slow
def test_no_kernel_reads_or_writes_out_of_bounds(tmp_path):
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = os.path.join(os.path.dirname(__file__), "..", "fpgrowth")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-x", tests], env=env, check=True)


@pytest.mark.slow
def test_cached_kernels_run_without_the_compiler(tmp_path):
    code = (
        "import fpdist, sys\n"
        "result = fpdist.mine([[1, 2], [1, 2], [3]], min_count=1, measures='p_value')\n"
        "print(round(result.rules['p_value'][0].as_py(), 3), result.recommend([1])[0]['item'])\n"
        "print('numba.np.linalg' in sys.modules)"
    )
    runs = [python(code, tmp_path, tmp_path).split() for _ in range(2)]
    assert runs == [[b"0.333", b"2", b"True"], [b"0.333", b"2", b"False"]]
