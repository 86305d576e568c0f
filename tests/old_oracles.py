"""Where an old version of a library that the tests compare with gives another answer than today's.

The engine's answers do not change with those versions, so these comparisons may fail there.
"""

import fnmatch
from importlib.metadata import version

from packaging.version import Version

FOLLOWED = {"numpy": "2.4", "scipy": "1.17", "ml_dtypes": "0.6"}
DIFFERENCES = [
    ("numpy", "test_values_match_the_reference[[]arcsin*", "complex NaN gives another sign"),
    ("numpy", "test_values_match_the_reference[[]arccosh]", "complex NaN gives another imaginary part"),
    ("numpy", "test_norms_and_condition_numbers[[]c*", "cond of a complex matrix is complex"),
    (
        "numpy",
        "test_subclasses_and_other_dtypes_behave_as_in_numpy[[]linalg.cond]",
        "cond of a complex matrix is complex",
    ),
    ("numpy", "test_counts_of_every_dtype_and_layout*", "bincount refuses uint64"),
    ("numpy", "test_every_dtype_is_interpolated_in_float64*", "quantile has other result dtypes"),
    ("numpy", "test_weights", "quantile misplaces weights over several axes"),
    ("scipy", "test_values_match_the_reference[[]special.gamma]", "gamma is inf at its poles"),
    ("scipy", "test_every_reduced_float[[]special.gamma]", "gamma is inf at its poles"),
    ("scipy", "test_every_piece_of_the_tables[[]gamma]", "gamma is inf at its poles"),
    ("scipy", "test_values_match_the_reference[[]igamma*", "gammainc of NaN is not always NaN"),
    ("scipy", "test_weights_and_signs", "logsumexp warns of a negative sum"),
    ("ml_dtypes", "test_rounding_at_every_tie_of_a_reduced_float[[]bfloat16-f8]", "it rounds twice"),
]


def is_old(library):
    return Version(version(library)) < Version(FOLLOWED[library])


def difference_for(test):
    for library, pattern, reason in DIFFERENCES:
        if fnmatch.fnmatchcase(test, pattern) and is_old(library):
            return f"{library} before {FOLLOWED[library]}: {reason}"
    return None
