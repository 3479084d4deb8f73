"""`fpdist sequences` as a Spark job: spark-submit [SPARK OPTIONS] jobs/sequences.py ARGUMENTS."""

from fpdist.cli.submitted import run

if __name__ == "__main__":
    run("sequences")
