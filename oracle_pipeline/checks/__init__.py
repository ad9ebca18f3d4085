"""A file for each check, the registry that lists them, and the grader that runs them.

All that is particular to one check belongs in its file. No check imports another.
"""
