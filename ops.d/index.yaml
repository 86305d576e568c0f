_getitem:
  kind: composite
  summary: a[index], for an index with a mask or an array of integers in it.
  signature: "(a: Array, index: Index)"
  tags: [dynamic_shape]
  composite: indexing.advanced.getitem

_setitem:
  kind: composite
  summary: Does a[index] = value, for an index with a mask or an array of integers in it.
  signature: "(a: Written[Array], index: Index, value: Operand)"
  composite: indexing.advanced.setitem
