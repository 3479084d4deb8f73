"""A command under spark-submit, which in cluster mode does not pass on the exit code.

YARN gives 1 for every failure, and Kubernetes may give 0. So the code also goes to the file that
the Spark setting spark.fpdist.statusFile names, on any file system that the scheduler can read.
"""

import json
import sys
from collections.abc import Callable

import click

from fpdist.cli.failure import FAILED
from fpdist.cli.program import main
from fpdist.cli.running.session import submitted_conf
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.inputs.secrets import redact

STATUS_FILE = "spark.fpdist.statusFile"


def run(command: str) -> None:
    """Run a command on this process's arguments, and exit."""
    record = _recorder()
    record(FAILED, "The run has not finished.")  # this stays if the driver is killed
    try:
        code = main([command, *sys.argv[1:]], prog_name="fpdist", standalone_mode=False) or 0
        message = ""
    except click.ClickException as error:
        error.show()
        code, message = error.exit_code, error.format_message()
    record(code, message)
    sys.exit(code)


def _recorder() -> Callable[[int, str], None]:
    conf = submitted_conf()
    path = conf.get(STATUS_FILE) if conf else None

    def record(code: int, message: str) -> None:
        if conf and path:
            status = json.dumps({"exit_code": code, "message": message}) + "\n"
            try:
                _write(HadoopFiles(conf), path, status)
            except OSError as error:
                sys.exit(f"Error: Cannot write {STATUS_FILE}. {redact(str(error))}")

    return record


def _write(files: HadoopFiles, path: str, status: str) -> None:
    opening = b'{"exit_code": '
    if files.exists(path) and not opening.startswith(files.read_bytes(path, len(opening))):
        raise FileExistsError(f"{path} is not a status file, so it is not replaced.")
    files.write_bytes(path, status.encode())
