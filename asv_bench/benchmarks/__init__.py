"""The benchmarks. Each class takes the library as a parameter; see docs/reference/performance.md."""
