"""`fpdist mine` as a Spark job: spark-submit [SPARK OPTIONS] jobs/mine.py ARGUMENTS."""

from fpdist.cli.submitted import run

if __name__ == "__main__":
    run("mine")
