"""Compute statistics of samples, and the numerical calculus of sampled functions.

moments    average, cov, corrcoef
calculus   gradient, trapezoid
series     convolve, correlate, polyval
"""
