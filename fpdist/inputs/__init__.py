"""From files and tables to baskets, on Arrow. Only the folder `spark` imports PySpark."""
