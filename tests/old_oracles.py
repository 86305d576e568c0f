"""Where a library that the tests compare with answers otherwise than its version that the engine follows.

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
    ("numpy", "test_results_warnings_and_*[[]add(3, 4, signature='i')]", "a signature of one letter is taken"),
    ("numpy", "test_a_large_call_is_the_engine_s_at_once[[]arange-args0-*", "arange has no signature for keywords"),
    ("numpy", "test_a_bad_out_is_refused_and_left_alone[[]matvec]", "there is no matvec to judge a larger out"),
    ("numpy", "test_a_bad_out_is_refused_and_left_alone[[]vecmat]", "there is no vecmat to judge a larger out"),
    ("numpy", "test_what_numpy_does_on_a_container_s_*[[]count_nonzero]", "count_nonzero gives an int"),
    ("numpy", "test_sixty_four_dimensions", "tobytes takes only 32 dimensions"),
    ("numpy", "test_rare_values_are_handled_at_every_run_of_a_plan", "histogram takes a range too narrow for its bins"),
    ("scipy", "test_values_match_the_reference[[]special.gamma]", "gamma is inf at its poles"),
    ("scipy", "test_every_reduced_float[[]special.gamma]", "gamma is inf at its poles"),
    ("scipy", "test_every_piece_of_the_tables[[]gamma]", "gamma is inf at its poles"),
    ("scipy", "test_values_match_the_reference[[]igamma*", "gammainc of NaN is not always NaN"),
    ("scipy", "test_weights_and_signs", "logsumexp warns of a negative sum"),
    ("ml_dtypes", "test_rounding_at_every_tie_of_a_reduced_float[[]bfloat16-f8]", "it rounds twice"),
]
# From which version of NumPy on.
LATER_DIFFERENCES = [
    ("2.5", "test_a_wrong_shape_is_refused_or_harmless[[]cross]", "its refusal of 2-vectors does not name the op"),
    ("2.6", "test_supported_dtypes_never_go_to_numpy[[]positive]", "positive takes bools"),
    ("2.6", "test_complex_reciprocal_has_numpy_s_signs_of_zero", "the reciprocal of a complex 0 is infinite"),
]


def is_old(library):
    return Version(version(library)) < Version(FOLLOWED[library])


def difference_for(test):
    for library, pattern, reason in DIFFERENCES:
        if fnmatch.fnmatchcase(test, pattern) and is_old(library):
            return f"{library} before {FOLLOWED[library]}: {reason}"
    for first, pattern, reason in LATER_DIFFERENCES:
        if fnmatch.fnmatchcase(test, pattern) and Version(version("numpy")) >= Version(first):
            return f"numpy from {first} on: {reason}"
    return None
