"""Turn ops.yaml into the sources that the build compiles, and into help, stubs and the op reference.

dtypes.py      the dtype groups and presets that entries name
schema.py      reads and validates the entries
loops.py       expands an entry's loops to one per dtype, and finds their formulas
docstrings.py  composes each op's help, from the texts in help/
stubs.py       composes each op's type, from result_types.yaml
emit.py        renders the templates
reference.py   writes docs/reference/ops/, which is committed
"""
