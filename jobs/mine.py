"""`fpdist mine` as a Spark job: spark-submit [SPARK OPTIONS] jobs/mine.py ARGUMENTS."""

import sys

from fpdist.cli import main

if __name__ == "__main__":
    main(["mine", *sys.argv[1:]], prog_name="fpdist")
