"""The elementary functions of a complex number x + yi, with C99's branch cuts.

They are built from the real functions, which are called out of line to keep the module small. A lane with a part
that is not finite, or so large or small that a term would leave the range, goes to the C library.
"""
