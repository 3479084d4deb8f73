"""The steps of the method on one block of data, Arrow in and out. Nothing here knows Spark."""
