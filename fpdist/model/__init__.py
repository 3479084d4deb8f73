"""The result folder, which is also the saved model. Nothing here knows Spark."""
