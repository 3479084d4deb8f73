"""`fpdist related` as a Spark job: spark-submit [SPARK OPTIONS] jobs/related.py ARGUMENTS."""

from fpdist.cli.submitted import run

if __name__ == "__main__":
    run("related")
