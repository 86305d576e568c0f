"""The Python side of ops: adapters, composites, metas and impls, a file per family. ops.yaml names each."""
