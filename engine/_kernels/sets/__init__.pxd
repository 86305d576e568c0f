"""The kernels that find distinct values (`_distinct`) and members of a set (`_members`), on the hash table `_table`."""
