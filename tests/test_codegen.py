"""ops.yaml's validator and generator."""

import ast
import shutil
import subprocess
import sys

import pytest

from codegen import emit, schema
from tests.conftest import HAS_SOURCES, ROOT

GOOD = """
twice:
  kind: elementwise
  summary: Twice the sum.
  meta: binary
  aliases: [double]
  aten: [twice]
  dispatch:
    CPU:
      - {dtypes: float, expression: "a + b"}
"""


def load(text):
    return schema.load(text, ROOT / "engine")


def test_one_entry_gives_every_overload_and_reduced_floats_add_no_kernel():
    (entry,) = load(GOOD)
    assert [s.names for s in entry.overloads] == [
        ("twice", "double"),
        ("aten.twice",),
        ("twice_", "double_"),
        ("aten.twice_",),
    ]
    assert [loop.dtypes[0] for loop in entry.loops] == ["bfloat16", "float16", "float32", "float64"]
    assert len({loop.kernel for loop in entry.loops}) == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("  summary: Twice the sum.\n", "", "lacks the key 'summary'"),
        ("Twice the sum.", "3", "summary must be"),
        ("meta: binary", "meta: trinary", "unknown preset 'trinary'"),
        ("meta: binary", "meta: unary", "must use a, and no other input"),
        ('expression: "a + b"', "formula: exp", "takes 1 arguments, but gets 2"),
        ("meta: binary", "meta: binary\n  colour: red", "unknown key .* 'colour'"),
        ("meta: binary", "meta: binary\n  promotion: any", "unknown promotion"),
        ("meta: binary", "meta: binary\n  errstate: loud", "unknown errstate"),
        ("meta: binary", "meta: binary\n  cost: [1]", "unknown cost"),
        ('"a + b"', '"a + b", targets: [baseline, avx512]', "targets must be"),
        ('"a + b"', '"a + b", targets: []', "targets must be"),
        ("meta: binary", "meta: binary\n  parameters: 2", "parameters must be"),
        ("meta: binary", "meta: binary\n  variants: [sideways]", "unknown variant"),
        ("meta: binary", "meta: binary\n  merge: sideways", "cannot merge"),
        ("meta: binary", "meta: binary\n  types: T, T", "types must read"),
        ("meta: binary", "meta: binary\n  types: T, U -> T", "unknown type 'U'"),
        ("meta: binary", "meta: binary\n  signature: (a, a)", "not a parameter list"),
        ("meta: binary", "meta: binary\n  signature: '(a, b, c: int)'", "must have 2 positional inputs"),
        ("meta: binary", "meta: binary\n  signature: '(a, b, *, scale: int = 1)'", "needs the key `options`"),
        ("meta: binary", "meta: binary\n  options: _absent", "no composite is named '_absent'"),
        ("  kind: elementwise\n", "", "unknown kind None"),
        ("meta: binary", "meta: binary\n  tags: [quick]", "unknown tag 'quick'"),
        ("meta: binary", "meta: binary\n  signature: (a, b, *, scale=1)", "lack a type: scale"),
        ("meta: binary", "meta: binary\n  signature: '(a, b, *, scale: Real = 1)'", "unknown parameter type 'Real'"),
        ("meta: binary", "meta: binary\n  signature: '(a, b, *, c: Written[int] = 1)'", "type for an effect 'int'"),
        ("meta: binary", "meta: binary\n  fallback: os.getcwd", "fallback must name"),
        ("elementwise", "structured\n  signature: '(a: Array)'", "no function 'binary'"),
        ("aten: [twice]", "aten: {twice: '(self, other, *, beta=1)'}", "parameters that the op lacks: beta"),
        ("[double]", "[twice_]", "belongs to 'twice' already"),
        ("[double]", "[nowhere.double]", "not a valid name"),
        ("CPU", "GPU", "unknown key in dispatch 'GPU'"),
        ("dtypes: float", "dtypes: float65", "unknown dtype 'float65'"),
        ("dtypes: float", "dtypes: [float, float32]", r"two loops take \(float32, float32\)"),
        ("dtypes: float", "dtypes: float8_e5m2", "no vector type"),
        ('"a + b"', '"a + b", ordinary: power_is_plain', "`ordinary` is for real loops of one output"),
        ('expression: "a + b"', "formula: absent", "has a formula 'absent'"),
        ('"a + b"', '"a + c"', "must use a, b, and no other input"),
        ('"a + b"', '"a + b", formula: hypot', "either a formula or an expression"),
        ("dtypes: float", "dtypes: complex", "an expression is for real loops"),
    ],
)
def test_a_bad_entry_names_itself_and_its_fault(old, new, words):
    with pytest.raises(schema.SchemaError, match=f"entry 'twice': .*{words}"):
        load(GOOD.replace(old, new))


def test_a_repeated_entry_is_refused():
    with pytest.raises(schema.SchemaError, match="line 12: 'twice' is given twice"):
        load(GOOD + GOOD)


@pytest.fixture
def checkout(tmp_path):
    if not HAS_SOURCES:
        pytest.skip("needs the sources")
    for name in ("engine", "codegen"):
        shutil.copytree(
            ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("_generated", "*.so", "__pycache__")
        )
    shutil.copy(ROOT / "setup.py", tmp_path)
    return tmp_path


def test_a_bad_entry_fails_the_build(checkout):
    (checkout / "ops.yaml").write_text(GOOD.replace('expression: "a + b"', "formula: absent"))
    done = subprocess.run([sys.executable, "setup.py", "build_ext"], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 1
    assert "entry 'twice'" in done.stderr


def test_generated_files_hold_the_op_and_are_rewritten_only_on_change(checkout):
    (checkout / "ops.yaml").write_text(GOOD)
    assert emit.generate(checkout) == ["basic"]
    stub = ast.parse((checkout / "engine" / "__init__.pyi").read_text())
    assert {"twice", "double", "twice_"} <= {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    assert not (checkout / "docs").exists()  # the op reference is committed, and no build writes it

    def times():
        return {path.name: path.stat().st_mtime_ns for path in (checkout / "engine" / "_generated").iterdir()}

    before = times()
    (checkout / "ops.yaml").write_text(GOOD.replace("Twice the sum", "The sum, twice"))
    emit.generate(checkout)
    assert [name for name, time in times().items() if time != before[name]] == ["table.py"]


REDUCTION = """
total:
  kind: structured
  summary: A sum.
  signature: "(a: Array)"
  meta: reductions.folds.fold_meta
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    module: totals
    kernels:
      - {dtypes: float, fields: 2, identity: sum_identity, leaf: sum_leaf, merge: sum_merge}
"""


def test_a_declared_reducer_gets_a_module_with_a_kernel_per_computed_dtype(checkout):
    (checkout / "ops.yaml").write_text(GOOD + REDUCTION)
    assert emit.generate(checkout) == ["basic", "reduce_totals"]
    module = (checkout / "engine" / "_generated" / "reduce_totals.pyx").read_text()
    assert [line for line in module.splitlines() if line.startswith("cdef Reducer")] == [
        "cdef Reducer total_float64",
        "cdef Reducer total_float32",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("leaf: sum_leaf", "leaf: absent", "no formula 'absent'"),
        ("leaf: sum_leaf, ", "", "needs identity and leaf and merge"),
        ("dtypes: float", "dtypes: [float, float32]", "two kernels take float32"),
        ("module: totals", "cost: 2", "need a `module`"),
        ("module: totals", "module: totals\n    like: absent", "'absent', which is no reducer"),
        ("module: totals", "module: totals\n    combine: absent", "'absent', which is no op"),
        ("summary: A sum.", "summary: A sum.\n  tags: [skips_nan]", "dtypes without NaN"),
    ],
)
def test_a_bad_reducer_is_refused(old, new, message):
    with pytest.raises(schema.SchemaError, match=message):
        load(REDUCTION.replace(old, new))
