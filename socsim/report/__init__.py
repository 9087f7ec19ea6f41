"""The HTML report of a run or a study, made from its file alone."""
