"""`fpdist recommend` as a Spark job: spark-submit [SPARK OPTIONS] jobs/recommend.py ARGUMENTS."""

import sys

from fpdist.cli import main

if __name__ == "__main__":
    main(["recommend", *sys.argv[1:]], prog_name="fpdist")
