import os
import sys
import threading

import pytest

import fpdist
from fpdist.engine.threads import ThreadDataset
from fpdist.present.notebook import progress


@pytest.fixture
def terminal(monkeypatch):
    """A real one. This gives the function that makes it standard error, and its other end."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    with open(theirs, "w") as stream, open(ours, "rb", buffering=0) as screen:
        yield lambda: monkeypatch.setattr(sys, "stderr", stream), screen


def test_long_work_shows_its_stage_and_tasks_then_clears_the_line(terminal, monkeypatch):
    attach, screen = terminal
    attach()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 0.01)
    seen = []

    def until_shown():
        while b"fpdist: mining, 1 of 2 tasks done (" not in b"".join(seen):
            seen.append(screen.read(4096))
        return []

    with progress.progress("reading") as on_stage, progress.progress("inner work"):
        on_stage("mine")
        ThreadDataset([list, until_shown]).collect()
    os.set_blocking(screen.fileno(), False)
    said = b"".join([*seen, screen.read() or b""])
    assert said.endswith(b"\r" + b" " * 70 + b"\r")
    assert b"inner" not in said


def test_short_work_shows_nothing(terminal, monkeypatch):
    attach, screen = terminal
    attach()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
    assert len(fpdist.mine([[1, 2]]).rules) == 2
    os.set_blocking(screen.fileno(), False)
    assert not screen.read()


def test_a_script_gets_no_line_and_no_thread(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    threads = threading.active_count()
    with progress.progress("reading"):
        assert threading.active_count() <= threads
        fpdist.mine([[1, 2]])
    assert capsys.readouterr() == ("", "")
