import itertools
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import fpdist
from fpdist.cli import main
from fpdist.engine.files import LocalFiles
from fpdist.errors import FpdistError, UsageError
from fpdist.store.publish import published, publishing

RUN = b'{"format_version": 1, "fpdist_version": "0"}'


class ObjectStore(LocalFiles):
    """The local disk with an object store's renaming: it copies each file, then deletes each."""

    def renames_atomically(self, folder):
        return False

    def rename(self, source, target):
        if self.exists(target):
            return False
        os.stat(source)
        files = [str(f) for f in [Path(source), *Path(source).rglob("*")] if f.is_file()]
        for file in files:
            self.write_bytes(target + file.removeprefix(source), self.read_bytes(file))
        for path in [*files, source]:
            self.delete(path)
        return True


@pytest.fixture(params=["local", "objects", "hadoop", "raw", "viewfs"])
def place(request, tmp_path):
    """A file system, and its name for tmp_path/out."""
    if request.param == "local":
        return LocalFiles(), f"{tmp_path}/out"
    if request.param == "objects":
        return ObjectStore(), f"{tmp_path}/out"
    from fpdist.engine.spark.hadoop import HadoopFiles

    spark = request.getfixturevalue("spark")
    if request.param == "hadoop":
        return HadoopFiles(spark), f"{tmp_path}/out"
    if request.param == "raw":
        raw = spark.newSession()
        raw.conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem")
        raw.conf.set("fs.file.impl.disable.cache", "true")
        return HadoopFiles(raw), f"{tmp_path}/out"
    table = f"t{abs(hash(tmp_path))}"
    spark.conf.set(f"fs.viewfs.mounttable.{table}.link./mount", tmp_path.as_uri())
    return HadoopFiles(spark), f"viewfs://{table}/mount/out"


def write(files, staged, label):
    files.write_bytes(f"{staged}/itemsets/part-{label}", b"")
    files.write_bytes(f"{staged}/rules/part-{label}", b"")
    files.write_bytes(f"{staged}/run.json", RUN)


def publish(files, path, label, **options):
    with publishing(files, path, **{"overwrite": True, **options}) as staged:
        write(files, staged, label)


def label_of(folder):
    """The run that a folder comes from, which must be whole and of one run."""
    (part,) = (file.name for file in (folder / "itemsets").glob("[!.]*"))
    found = {str(file.relative_to(folder)) for file in folder.rglob("[!._]*") if file.is_file()}
    assert found == {f"itemsets/{part}", f"rules/{part}", "run.json"}
    return part.removeprefix("part-")


def test_a_result_is_replaced_only_on_request(place, tmp_path):
    publish(*place, "first", overwrite=False)
    with pytest.raises(UsageError, match=r"already exists.*overwrite"):
        publish(*place, "second", overwrite=False)
    assert label_of(tmp_path / "out") == "first"
    publish(*place, "third")
    assert label_of(tmp_path / "out") == "third"
    assert os.listdir(tmp_path) == ["out"]


def test_a_failed_run_leaves_the_old_result_and_nothing_else(place, tmp_path):
    publish(*place, "old")
    with pytest.raises(FpdistError, match="not published"):  # noqa: SIM117
        with publishing(*place, overwrite=True) as staged:
            place[0].write_bytes(f"{staged}/itemsets/half", b"")
    assert label_of(tmp_path / "out") == "old"
    assert os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize(
    ("name", "content"), [("out", "a file"), ("out/notes.txt", ""), ("out/run.json", '{"a": 1}')]
)
def test_what_is_not_a_result_is_never_replaced(place, tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(UsageError, match="not a result"):
        publish(*place, "new")
    assert (tmp_path / name).read_text() == content


@pytest.mark.parametrize("name", ["notes.txt", ".env", "rules/notes.txt", "own/part-0", "a.html"])
def test_someones_file_in_a_result_is_never_deleted(tmp_path, name):
    files, out = LocalFiles(), str(tmp_path / "out")
    publish(files, out, "old")
    late = publishing(files, out, overwrite=True)
    write(files, late.__enter__(), "new")
    files.write_bytes(f"{out}/{name}", b"mine")
    refusal = rf"holds {name.removesuffix('/part-0')}, which fpdist did not write"
    with pytest.raises(UsageError, match=refusal):
        publishing(files, out, overwrite=True).__enter__()
    with pytest.raises(UsageError, match=refusal):
        late.__exit__(None, None, None)
    assert files.read_bytes(f"{out}/{name}") == b"mine"


def test_all_that_fpdist_writes_in_a_result_can_be_replaced(tmp_path):
    out = tmp_path / "out"
    fpdist.mine([["a", "b"]], min_count=1).save(out)
    page = CliRunner().invoke(main, ["report", str(out), "-o", str(out / "page.html")])
    assert page.exit_code == 0
    for name in ("rules.csv", "itemsets.jsonl", ".DS_Store", "rules/_SUCCESS", "rules/.part-0.crc"):
        (out / name).touch()
    fpdist.mine([["c"]], min_count=1).save(out, overwrite=True)
    assert fpdist.load(out).itemsets["items"].to_pylist() == [["c"]]


def test_a_folder_that_holds_the_input_is_never_replaced(place, tmp_path):
    publish(*place, "old")
    (tmp_path / "link").symlink_to(tmp_path / "out" / "itemsets")
    for source in ["out", "out/itemsets/*", "link"]:
        with pytest.raises(UsageError, match="holds the input"):
            publish(*place, "new", protect=[f"{tmp_path}/{source}"])
    publish(*place, "new", protect=[f"{tmp_path}/out.csv", str(tmp_path)])


def test_an_earlier_run_that_ends_first_is_replaced(place, tmp_path):
    earlier = publishing(*place, overwrite=True)
    write(place[0], earlier.__enter__(), "earlier")
    with publishing(*place, overwrite=True) as staged:
        write(place[0], staged, "later")
        earlier.__exit__(None, None, None)
        assert label_of(tmp_path / "out") == "earlier"
    assert label_of(tmp_path / "out") == "later"


def test_an_earlier_run_that_ends_last_gives_way(place, tmp_path):
    earlier = publishing(*place, overwrite=True)
    staged = earlier.__enter__()
    publish(*place, "later")
    write(place[0], staged, "earlier")
    with pytest.raises(FpdistError, match="started later"):
        earlier.__exit__(None, None, None)
    assert label_of(tmp_path / "out") == "later"
    assert os.listdir(tmp_path) == ["out"]


class Killed(BaseException):
    pass


class Interrupted(LocalFiles):
    """The local disk, on which something happens before the n-th operation."""

    def __init__(self, step, event):
        self.steps_left, self.event = step, event

    def __getattribute__(self, name):
        if name in vars(LocalFiles) and not name.startswith("_"):
            self.steps_left -= 1
            self.event(self.steps_left)
        return super().__getattribute__(name)


class InterruptedStore(Interrupted, ObjectStore):
    pass


def kill(steps_left):
    if steps_left < 0:  # and at every later step, so that nothing is tidied
        raise Killed


def test_a_run_killed_at_any_step_loses_nothing(tmp_path):
    survivors = set()
    for step in itertools.count():
        out = tmp_path / str(step) / "out"
        publish(LocalFiles(), str(out), "old")
        try:
            publish(Interrupted(step, kill), str(out), "new")
            break
        except Killed:
            was_there = out.exists()
        seen = label_of(Path(published(LocalFiles(), str(out))))
        assert out.exists() == was_there
        with pytest.raises(UsageError, match="already exists"):
            publish(LocalFiles(), str(out), "next", overwrite=False)
        assert label_of(out) == seen
        survivors.add((was_there, seen))
        publish(LocalFiles(), str(out), "next")
        assert os.listdir(out.parent) == ["out"]
    assert survivors == {(True, "old"), (False, "old"), (True, "new")}


def fail_once(steps_left):
    if steps_left == -1:
        raise Killed


def is_stopped(step, event, out, label, **options):
    try:
        publish(InterruptedStore(step, event), str(out), label, **options)
    except Killed:
        return True
    return False


@pytest.mark.parametrize("event", [kill, fail_once])
def test_runs_stopped_at_any_step_on_an_object_store_lose_nothing(tmp_path, event):
    files, survivors = ObjectStore(), set()
    for step in itertools.count():
        out = tmp_path / str(step) / "out"
        publish(files, str(out), "old")
        if not is_stopped(step, event, out, "new"):
            break
        first = label_of(Path(published(files, str(out))))
        survivors.add(((out / "run.json").exists(), first))
        with pytest.raises(UsageError, match="already exists"):
            publish(files, str(out), "next", overwrite=False)
        is_stopped(step, event, out, "retry")
        assert label_of(Path(published(files, str(out)))) in (first, "retry")
        publish(files, str(out), "next")
        assert (label_of(out), os.listdir(out.parent)) == ("next", ["out"])
        assert files.list(str(out)) == ["itemsets", "rules", "run.json"]
    assert survivors == set(itertools.product([True, False], ["old", "new"]))


def test_a_killed_first_write_to_an_object_store_can_be_retried(tmp_path):
    files, half_written = ObjectStore(), 0
    for step in itertools.count():
        out = tmp_path / str(step) / "out"
        if not is_stopped(step, kill, out, "first", overwrite=False):
            break
        assert published(files, str(out)) == str(out)
        if (out / "run.json").exists():
            assert label_of(out) == "first"
        else:
            half_written += out.exists()
            publish(files, str(out), "retry", overwrite=False)
            assert (label_of(out), os.listdir(out.parent)) == ("retry", ["out"])
    assert half_written


def test_a_folder_that_is_listed_after_it_has_gone_is_passed_over(tmp_path):
    class Lagging(ObjectStore):
        def list(self, folder):
            return [] if folder.endswith("/gone") else sorted([*super().list(folder), "gone"])

        def exists(self, path):
            return path.endswith("/gone") or super().exists(path)

        def is_folder(self, path):
            return path.endswith("/gone") or super().is_folder(path)

    for label in ("old", "new"):
        publish(Lagging(), str(tmp_path / "out"), label)
        assert label_of(tmp_path / "out") == label


@pytest.mark.parametrize("rival_began", ["earlier", "later"])
def test_a_rival_that_publishes_at_any_step_never_mixes_files(tmp_path, rival_began):
    for step in itertools.count():
        out = tmp_path / str(step) / "out"
        publish(LocalFiles(), str(out), "old")
        rival = publishing(LocalFiles(), str(out), overwrite=True)
        staged = rival.__enter__() if rival_began == "earlier" else None
        winners = []

        def finish_rival(steps_left, rival=rival, staged=staged, winners=winners):
            if steps_left == -1:
                write(LocalFiles(), staged or rival.__enter__(), "rival")
                if succeeds(rival.__exit__, None, None, None):
                    winners.append("rival")

        files = Interrupted(step, finish_rival)
        if succeeds(publish, files, str(out), "ours"):
            winners.append("ours")
        assert label_of(out) in winners
        if files.steps_left >= 0:
            break


def succeeds(action, *arguments):
    try:
        action(*arguments)
    except FpdistError as error:
        if "started later" not in str(error):
            raise
        return False
    return True


def test_renaming_never_nests(place, tmp_path):
    files, out = place
    for name in ("a", "b"):
        files.write_bytes(f"{out}/{name}/{name}", name.encode())
    assert not files.rename(f"{out}/a", f"{out}/b")
    assert files.rename(f"{out}/a", f"{out}/c")
    assert files.list(out) == ["b", "c"]
    assert files.read_bytes(f"{out}/c/a") == b"a"
    assert files.read_bytes(f"{out}/c/a", 0) == b""
    assert Path(tmp_path, "out/b/b").exists()
    with pytest.raises(FileNotFoundError):
        files.rename(f"{out}/a", f"{out}/d")
