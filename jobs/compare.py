"""`fpdist compare` as a Spark job: spark-submit [SPARK OPTIONS] jobs/compare.py ARGUMENTS."""

from fpdist.cli.submitted import run

if __name__ == "__main__":
    run("compare")
