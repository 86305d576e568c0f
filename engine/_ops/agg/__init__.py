"""Compute statistics of moving windows and of groups, without NaN.

lines      the view of arrays as lines, which both drivers share
windows    move_*, ffill, bfill
groups     group_*
"""
