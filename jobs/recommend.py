"""`fpdist recommend` as a Spark job: spark-submit [SPARK OPTIONS] jobs/recommend.py ARGUMENTS."""

from fpdist.cli.submitted import run

if __name__ == "__main__":
    run("recommend")
