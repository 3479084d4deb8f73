import itertools
import os
from pathlib import Path

import pytest

from fpdist.errors import FpdistError, UsageError
from fpdist.model.publish import LocalFiles, publishing

RUN = b'{"format_version": 1, "fpdist_version": "0"}'


@pytest.fixture(params=["local", "hadoop", "viewfs"])
def place(request, tmp_path):
    """A file system, and its name for tmp_path/out."""
    if request.param == "local":
        return LocalFiles(), f"{tmp_path}/out"
    from fpdist.engine.spark.hadoop import HadoopFiles

    spark = request.getfixturevalue("spark")
    if request.param == "hadoop":
        return HadoopFiles(spark), f"{tmp_path}/out"
    table = f"t{abs(hash(tmp_path))}"
    spark.conf.set(f"fs.viewfs.mounttable.{table}.link./mount", tmp_path.as_uri())
    return HadoopFiles(spark), f"viewfs://{table}/mount/out"


def write(files, staged, label):
    files.write_bytes(f"{staged}/itemsets/{label}", b"")
    files.write_bytes(f"{staged}/rules/{label}", b"")
    files.write_bytes(f"{staged}/run.json", RUN)


def publish(files, path, label, **options):
    with publishing(files, path, **{"overwrite": True, **options}) as staged:
        write(files, staged, label)


def label_of(folder):
    """The run that a folder comes from, which must be whole and of one run."""
    (label,) = (file.name for file in (folder / "itemsets").glob("[!.]*"))
    found = {str(file.relative_to(folder)) for file in folder.rglob("[!.]*") if file.is_file()}
    assert found == {f"itemsets/{label}", f"rules/{label}", "run.json"}
    return label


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
        with pytest.raises(UsageError, match="already exists"):
            publish(LocalFiles(), str(out), "next", overwrite=False)
        survivors.add((was_there, label_of(out)))
        publish(LocalFiles(), str(out), "next")
        assert os.listdir(out.parent) == ["out"]
    assert survivors == {(True, "old"), (False, "old"), (True, "new")}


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
    assert Path(tmp_path, "out/b/b").exists()
    with pytest.raises(FileNotFoundError):
        files.rename(f"{out}/a", f"{out}/d")
