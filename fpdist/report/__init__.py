"""The way to a report from Python, given a folder. `fpdist.present.report` makes the page."""
