"""`fpdist evaluate` as a Spark job: spark-submit [SPARK OPTIONS] jobs/evaluate.py ARGUMENTS."""

from fpdist.cli.submitted import run

if __name__ == "__main__":
    run("evaluate")
