"""The ops that join arrays, or copy a part of one."""

import numpy as np

from tests.records.record import each_of, given
from tests.records.sorting import LARGE, ROW, A, AxisError, X, records

_STACKS = ("stack", "hstack", "vstack", "dstack", "column_stack")
_JOINS = " ".join(["concatenate", "aten.cat", *_STACKS])

RECORDS = records(
    {
        " ".join([_JOINS, *(f"aten.{name}" for name in _STACKS)]): given([A, A]),
        "tril triu aten.tril aten.triu": given(A, 1),
        "diag aten.diag": each_of(given(A, 1), given(ROW, -1)),
        "narrow_copy": given(A, 1, 2, 3),
    },
    {"concatenate stack": given([LARGE, LARGE]), "tril triu": given(LARGE)},
    [
        ("concatenate stack aten.cat", AxisError, ([X, X], 3), {}),
        (_JOINS, ValueError, ([X, X.T],), {}),
        ("concatenate vstack", ValueError, ([],), {}),
        ("concatenate", TypeError, ([X],), {"dtype": int}),
        ("diag", ValueError, (X[None],), {}),
        ("narrow_copy", ValueError, (X, 0, 3, 2), {}),
    ],
    {
        **{f"aten.{name}": {"reference": getattr(np, name)} for name in (*_STACKS, "tril", "triu", "diag")},
        "aten.cat": {"reference": np.concatenate},
        "narrow_copy": {"reference": lambda x, dim, start, length: x[:, start : start + length]},
    },
)
