"""Mining in this process, without Spark."""
