"""The command as a process of its own. Most of a small run is start-up, so that is kept short."""

import gc
import os


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would only spin
    gc.set_threshold(200_000)  # imports make many objects, and no garbage

    from fpdist.cli import main
    from fpdist.cli.process import lean_process

    with lean_process():
        main(prog_name="fpdist")


if __name__ == "__main__":
    run()
