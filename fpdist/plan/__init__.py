"""The job, written once: which step runs on which blocks, on Spark or on threads alike."""
