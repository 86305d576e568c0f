# Every op of the engine is declared here, once. docs/internals/adding-an-op.md describes the keys, and codegen/schema.py
# checks them when the engine is built.

# ---- Arithmetic ------------------------------------------------------------------------------------------

add:
  kind: elementwise
  summary: The sum x1 + alpha * x2.
  signature: "(x1, x2, /, *, alpha: Operand = 1)"
  meta: binary
  options: _add_with_alpha
  aten:
    add: (self, other, *, alpha=1)
  fallback: numpy.add
  tags: [commutative]
  identity: 0
  reduce: sum
  accumulate: cumsum
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | b"}
      - {dtypes: integer, expression: "a + b", lanes: unsigned, at: true}
      - {dtypes: float, expression: "a + b", at: true}
      - {dtypes: complex, formula: complex_add}

_add_with_alpha:
  kind: composite
  summary: The calls of add that give an option or omit an input.
  signature: "(x1: Operand, x2: Operand, *, alpha: Operand, **keywords)"
  composite: elementwise.overloads.add
  tags: [passes_foreign]

_add:
  kind: elementwise
  summary: add with an alpha other than 1.
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | (c & b)"}
      - {dtypes: integer, expression: "a + c * b", lanes: unsigned}
      - {dtypes: float, expression: "a + c * b"}
      - {dtypes: complex, formula: complex_add_scaled, errstate: derived}

subtract:
  kind: elementwise
  summary: The difference x1 - alpha * x2.
  signature: "(x1, x2, /, *, alpha: Operand = 1)"
  meta: binary
  options: _subtract_with_alpha
  aliases: [sub]
  aten:
    sub: (self, other, *, alpha=1)
    subtract: (self, other, *, alpha=1)
  fallback: numpy.subtract
  dispatch:
    CPU:
      - {dtypes: integer, expression: "a - b", lanes: unsigned, at: true}
      - {dtypes: float, expression: "a - b", at: true}
      - {dtypes: complex, formula: complex_subtract}

_subtract_with_alpha:
  kind: composite
  summary: The calls of subtract that give an option or omit an input.
  signature: "(x1: Operand, x2: Operand, *, alpha: Operand, **keywords)"
  composite: elementwise.overloads.subtract
  tags: [passes_foreign]

_subtract:
  kind: elementwise
  summary: subtract with an alpha other than 1.
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: integer, expression: "a - c * b", lanes: unsigned}
      - {dtypes: float, expression: "a - c * b"}
      - {dtypes: complex, formula: complex_subtract_scaled, errstate: derived}

multiply:
  kind: elementwise
  summary: The product x1 * x2.
  as_numpy_complex: textbook
  meta: binary
  aliases: [mul]
  aten: [mul, multiply]
  fallback: numpy.multiply
  tags: [commutative]
  identity: 1
  reduce: prod
  accumulate: cumprod
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & b"}
      - {dtypes: integer, expression: "a * b", lanes: unsigned, at: true}
      - {dtypes: float, expression: "a * b", at: true}
      - {dtypes: complex, formula: complex_multiply, errstate: derived}

divide:
  kind: elementwise
  summary: The quotient x1 / x2; with rounding_mode "trunc" or "floor", rounded to an integer that way.
  as_numpy_complex: textbook
  signature: "(x1, x2, /, *, rounding_mode: str = None)"
  meta: binary
  promotion: floating
  options: _divide_with_rounding
  aliases: [true_divide, div]
  aten:
    div: (self, other, *, rounding_mode=None)
    divide: (self, other, *, rounding_mode=None)
    true_divide: (self, other)
  fallback: numpy.divide
  dispatch:
    CPU:
      - {dtypes: float, expression: "a / b", at: true}
      - {dtypes: complex, formula: complex_divide, errstate: derived}

# These three have the textbook formulas, for the calls that run in NumPy's place.
__multiply:
  kind: elementwise
  summary: The complex product, whose terms may overflow.
  meta: binary
  dispatch:
    CPU:
      - {dtypes: complex, formula: plain_product, errstate: derived}

__square:
  kind: elementwise
  summary: The complex square, whose terms may overflow.
  meta: unary
  dispatch:
    CPU:
      - {dtypes: complex, formula: plain_square, errstate: derived}

__divide:
  kind: elementwise
  summary: The complex quotient by Smith's method, with no scaling.
  meta: binary
  dispatch:
    CPU:
      - {dtypes: complex, formula: plain_quotient, errstate: derived}

_divide_with_rounding:
  kind: composite
  summary: The calls of divide that give an option or omit an input.
  signature: "(x1: Operand, x2: Operand, *, rounding_mode: str, **keywords)"
  composite: elementwise.overloads.divide
  tags: [passes_foreign]

negative:
  kind: elementwise
  summary: The negation -x.
  meta: unary
  promotion: common
  aliases: [neg]
  aten: [neg, negative]
  fallback: numpy.negative
  dispatch:
    CPU:
      - {dtypes: integer, expression: "-a", lanes: unsigned}
      - {dtypes: float, expression: "-a"}
      - {dtypes: [complex32, complex], formula: complex_negative}

positive:
  kind: elementwise
  summary: A copy, +x.
  meta: unary
  promotion: common
  fallback: numpy.positive
  dispatch:
    CPU:
      - {dtypes: [number, complex64], expression: "a", lanes: unsigned}
      - {dtypes: complex128, formula: complex_identity}

conjugate:
  kind: elementwise
  summary: The complex conjugate.
  meta: unary
  aliases: [conj, conj_physical]
  aten: [conj, conj_physical]
  fallback: numpy.conjugate
  dispatch:
    CPU:
      - {dtypes: number, expression: "a", lanes: unsigned}
      - {dtypes: [complex32, complex], formula: conjugate}

absolute:
  kind: elementwise
  summary: The magnitude |x|. That of a signed dtype's lowest integer wraps to itself.
  as_numpy_complex: without_errors
  meta: unary
  aliases: [abs]
  aten: [abs, absolute]
  fallback: numpy.absolute
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a"}
      - {dtypes: signed, expression: "abs(a)"}
      - {dtypes: unsigned, expression: "a", lanes: unsigned}
      - {dtypes: [float8_e5m2, float8_e4m3fn, float], formula: clear_sign, lanes: unsigned}
      - {dtypes: [complex32, complex], formula: hypot, types: T -> real, errstate: derived}

fabs:
  kind: elementwise
  summary: The magnitude |x|, as a float.
  meta: unary_float
  fallback: numpy.fabs
  dispatch:
    CPU:
      - {dtypes: float, formula: clear_sign, lanes: unsigned}

sign:
  kind: elementwise
  summary: The value -1, 0 or 1 by the sign of x, or NaN; x / |x| for a complex x.
  meta: unary
  promotion: common
  errstate: silent
  aliases: [sgn]
  aten: [sgn, sign]
  fallback: numpy.sign
  dispatch:
    CPU:
      - {dtypes: number, formula: sign}
      - {dtypes: [complex32, complex], formula: complex_sign}

square:
  kind: elementwise
  summary: The square x * x.
  as_numpy_complex: textbook
  meta: unary
  aten: [square]
  fallback: numpy.square
  dispatch:
    CPU:
      - {dtypes: integer, expression: "a * a", lanes: unsigned}
      - {dtypes: float, expression: "a * a"}
      - {dtypes: complex, formula: complex_square, errstate: derived}

reciprocal:
  kind: elementwise
  summary: 1 / x. For integers it is an integer, and so 0 unless x is 1 or -1.
  as_numpy_complex: never
  as_numpy: of_floats
  meta: unary
  fallback: numpy.reciprocal
  dispatch:
    CPU:
      - {dtypes: integer, formula: integer_reciprocal}
      - {dtypes: float, expression: "1. / a"}
      - {dtypes: complex, formula: complex_reciprocal, errstate: derived}

aten.reciprocal:
  kind: elementwise
  summary: 1 / x, as a float for integers too.
  signature: (self)
  meta: unary_float
  dispatch:
    CPU:
      - {dtypes: float, expression: "1. / a"}
      - {dtypes: complex, formula: complex_reciprocal, errstate: derived}

sqrt:
  kind: elementwise
  summary: The square root, correctly rounded for floats.
  meta: unary_float
  cost: moderate
  tags: [exact]
  aten: [sqrt]
  fallback: numpy.sqrt
  dispatch:
    CPU:
      - {dtypes: float, expression: "sqrt(a)"}
      - {dtypes: complex, formula: complex_sqrt, errstate: derived}

rsqrt:
  kind: elementwise
  summary: 1 / sqrt(x).
  meta: unary_float
  cost: moderate
  aten: [rsqrt]
  dispatch:
    CPU:
      - {dtypes: float, expression: "1. / sqrt(a)"}
      - {dtypes: complex, formula: complex_reciprocal_root, errstate: derived}

addcmul:
  kind: elementwise
  summary: x + value * tensor1 * tensor2.
  signature: "(x, /, tensor1, tensor2, *, value: Operand = 1)"
  meta: ternary
  options: _addcmul_with_value
  aten:
    addcmul: (self, tensor1, tensor2, *, value=1)
  dispatch:
    CPU:
      - {dtypes: integer, expression: "a + b * c", lanes: unsigned}
      - {dtypes: float, expression: "a + b * c"}
      - {dtypes: complex, formula: complex_add_scaled, errstate: derived}

_addcmul_with_value:
  kind: composite
  summary: The calls of addcmul that give an option or omit an input.
  signature: "(x: Operand, tensor1: Operand, tensor2: Operand, *, value: Operand, **keywords)"
  composite: elementwise.overloads.addcmul
  tags: [passes_foreign]

_addcmul:
  kind: elementwise
  summary: addcmul with a value.
  signature: (x, tensor1, tensor2, value, /)
  meta: ternary
  types: T, T, T, T -> T
  dispatch:
    CPU:
      - {dtypes: integer, expression: "a + d * (b * c)", lanes: unsigned}
      - {dtypes: float, expression: "a + d * (b * c)"}
      - {dtypes: complex, formula: complex_add_scaled_product, errstate: derived}

addcdiv:
  kind: elementwise
  summary: x + value * tensor1 / tensor2.
  signature: "(x, /, tensor1, tensor2, *, value: Operand = 1)"
  meta: ternary
  promotion: floating
  options: _addcdiv_with_value
  aten:
    addcdiv: (self, tensor1, tensor2, *, value=1)
  dispatch:
    CPU:
      - {dtypes: float, expression: "a + b / c"}
      - {dtypes: complex, formula: complex_add_quotient, errstate: derived}

_addcdiv_with_value:
  kind: composite
  summary: The calls of addcdiv that give an option or omit an input.
  signature: "(x: Operand, tensor1: Operand, tensor2: Operand, *, value: Operand, **keywords)"
  composite: elementwise.overloads.addcdiv
  tags: [passes_foreign]

_addcdiv:
  kind: elementwise
  summary: addcdiv with a value.
  signature: (x, tensor1, tensor2, value, /)
  meta: ternary
  types: T, T, T, T -> T
  promotion: floating
  dispatch:
    CPU:
      - {dtypes: float, expression: "a + d * (b / c)"}
      - {dtypes: complex, formula: complex_add_scaled_quotient, errstate: derived}

lerp:
  kind: elementwise
  summary: start + weight * (end - start), exact at weights 0 and 1.
  signature: (start, /, end, weight)
  meta: ternary
  promotion: floating
  errstate: derived
  aten:
    lerp: (self, end, weight)
  dispatch:
    CPU:
      - {dtypes: float, formula: lerp}
      - {dtypes: complex, formula: complex_lerp}

deg2rad:
  kind: elementwise
  summary: Degrees in radians.
  meta: unary_float
  aten: [deg2rad]
  fallback: numpy.deg2rad
  dispatch:
    CPU:
      - {dtypes: float, formula: to_radians}

rad2deg:
  kind: elementwise
  summary: Radians in degrees.
  meta: unary_float
  aten: [rad2deg]
  fallback: numpy.rad2deg
  dispatch:
    CPU:
      - {dtypes: float, formula: to_degrees}

radians:
  kind: elementwise
  summary: Degrees in radians. As with NumPy's, bfloat16 gives float32.
  meta: unary_float
  fallback: numpy.radians
  dispatch:
    CPU:
      - {dtypes: [float16, float32, float64], formula: to_radians}

degrees:
  kind: elementwise
  summary: Radians in degrees. As with NumPy's, bfloat16 gives float32.
  meta: unary_float
  fallback: numpy.degrees
  dispatch:
    CPU:
      - {dtypes: [float16, float32, float64], formula: to_degrees}

# ---- Integer division and remainders ---------------------------------------------------------------------

floor_divide:
  kind: elementwise
  summary: The quotient rounded down, x1 // x2.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
  tags: [exact, integer_division]
  aten: [floor_divide]
  fallback: numpy.floor_divide
  dispatch:
    CPU:
      - dtypes: integer
        formula: floored_quotient
        scalar_cases:
          - {when: is_positive, formula: floored_quotient_by_positive}
          - {when: is_below_minus_one, formula: floored_quotient_by_negative}
      - {dtypes: float, formula: real_floored_quotient}

_divide:
  kind: elementwise
  summary: The quotient rounded towards zero.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
  dispatch:
    CPU:
      - dtypes: integer
        formula: truncated_quotient
        scalar_cases: {when: never_traps, formula: truncated_quotient_by}
      - {dtypes: float, formula: real_truncated_quotient}

remainder:
  kind: elementwise
  summary: The remainder of floor_divide, x1 % x2, which has the sign of x2.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
  tags: [exact, integer_division]
  aliases: [mod]
  aten: [remainder]
  fallback: numpy.remainder
  dispatch:
    CPU:
      - dtypes: integer
        formula: floored_remainder
        scalar_cases: {when: never_traps, formula: floored_remainder_by}
      - {dtypes: float, formula: real_floored_remainder}

fmod:
  kind: elementwise
  summary: The remainder of the truncated quotient, which has the sign of x1.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
  tags: [exact]
  aten: [fmod]
  fallback: numpy.fmod
  dispatch:
    CPU:
      - dtypes: integer
        formula: truncated_remainder
        scalar_cases: {when: never_traps, formula: truncated_remainder_by}
      - {dtypes: float, formula: real_fmod}

divmod:
  kind: elementwise
  summary: floor_divide and remainder together.
  as_numpy: without_errors
  meta: binary
  types: T, T -> T, T
  promotion: safe
  errstate: derived
  cost: moderate
  tags: [exact, integer_division]
  fallback: numpy.divmod
  dispatch:
    CPU:
      - dtypes: integer
        formula: floored_parts
        scalar_cases: {when: never_traps, formula: floored_parts_by}
      - {dtypes: float, formula: real_floored_parts}

gcd:
  kind: elementwise
  summary: The greatest common divisor of |x1| and |x2|.
  meta: binary
  errstate: silent
  cost: heavy
  aten: [gcd]
  fallback: numpy.gcd
  tags: [commutative]
  identity: 0
  dispatch:
    CPU:
      - {dtypes: [int8, uint8, int16, uint16], formula: gcd, lanes: int32}
      - {dtypes: [int32, uint32, int64, uint64], formula: gcd}

lcm:
  kind: elementwise
  summary: The least common multiple of |x1| and |x2|.
  meta: binary
  errstate: silent
  cost: heavy
  aten: [lcm]
  fallback: numpy.lcm
  dispatch:
    CPU:
      - {dtypes: [int8, uint8, int16, uint16], formula: lcm, lanes: int32}
      - {dtypes: [int32, uint32, int64, uint64], formula: lcm}

# ---- Comparisons and tests -------------------------------------------------------------------------------

equal:
  kind: elementwise
  summary: Whether x1 == x2.
  meta: comparison
  errstate: silent
  aliases: [eq]
  aten: [eq]
  fallback: numpy.equal
  dispatch:
    CPU:
      - {dtypes: bool, expression: "~(a ^ b)"}
      - {dtypes: integer, expression: "a == b", lanes: unsigned}
      - {dtypes: float, expression: "a == b"}
      - {dtypes: int64, formula: equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_equal}

not_equal:
  kind: elementwise
  summary: Whether x1 != x2.
  meta: comparison
  errstate: silent
  aliases: [ne]
  aten: [ne, not_equal]
  fallback: numpy.not_equal
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a ^ b"}
      - {dtypes: integer, expression: "a != b", lanes: unsigned}
      - {dtypes: float, expression: "a != b"}
      - {dtypes: int64, formula: not_equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: not_equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_not_equal}

less:
  kind: elementwise
  summary: Whether x1 < x2.
  as_numpy_complex: never
  meta: comparison
  errstate: silent
  aliases: [lt]
  aten: [lt, less]
  fallback: numpy.less
  dispatch:
    CPU:
      - {dtypes: bool, expression: "~a & b"}
      - {dtypes: number, expression: "a < b"}
      - {dtypes: int64, formula: less_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: less_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_less}

less_equal:
  kind: elementwise
  summary: Whether x1 <= x2.
  as_numpy_complex: never
  meta: comparison
  errstate: silent
  aliases: [le]
  aten: [le, less_equal]
  fallback: numpy.less_equal
  dispatch:
    CPU:
      - {dtypes: bool, expression: "~a | b"}
      - {dtypes: number, expression: "a <= b"}
      - {dtypes: int64, formula: less_equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: less_equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_less_equal}

greater:
  kind: elementwise
  summary: Whether x1 > x2.
  as_numpy_complex: never
  meta: comparison
  errstate: silent
  aliases: [gt]
  aten: [gt, greater]
  fallback: numpy.greater
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & ~b"}
      - {dtypes: number, expression: "a > b"}
      - {dtypes: int64, formula: greater_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: greater_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_greater}

greater_equal:
  kind: elementwise
  summary: Whether x1 >= x2.
  as_numpy_complex: never
  meta: comparison
  errstate: silent
  aliases: [ge]
  aten: [ge, greater_equal]
  fallback: numpy.greater_equal
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | ~b"}
      - {dtypes: number, expression: "a >= b"}
      - {dtypes: int64, formula: greater_equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: greater_equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_greater_equal}

isnan:
  kind: elementwise
  summary: Whether x is NaN.
  meta: predicate
  errstate: silent
  fallback: numpy.isnan
  tags: [tests_floats]
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & ~a"}
      - {dtypes: integer, expression: "a != a", lanes: unsigned}
      - {dtypes: float, formula: is_nan}
      - {dtypes: complex, formula: complex_is_nan}

isinf:
  kind: elementwise
  summary: Whether x is infinite.
  meta: predicate
  errstate: silent
  fallback: numpy.isinf
  tags: [tests_floats]
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & ~a"}
      - {dtypes: integer, expression: "a != a", lanes: unsigned}
      - {dtypes: float, expression: "abs(a) == INF"}
      - {dtypes: complex, formula: complex_is_infinite}

isfinite:
  kind: elementwise
  summary: Whether x is neither infinite nor NaN.
  meta: predicate
  errstate: silent
  fallback: numpy.isfinite
  tags: [tests_floats]
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | ~a"}
      - {dtypes: integer, expression: "a == a", lanes: unsigned}
      - {dtypes: float, formula: is_finite}
      - {dtypes: complex, formula: complex_is_finite}

isposinf:
  kind: elementwise
  summary: Whether x is +inf.
  signature: (x)
  meta: predicate
  errstate: silent
  aten: [isposinf]
  fallback: numpy.isposinf
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & ~a"}
      - {dtypes: integer, expression: "a != a", lanes: unsigned}
      - {dtypes: float, expression: "a == INF"}

isneginf:
  kind: elementwise
  summary: Whether x is -inf.
  signature: (x)
  meta: predicate
  errstate: silent
  aten: [isneginf]
  fallback: numpy.isneginf
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & ~a"}
      - {dtypes: integer, expression: "a != a", lanes: unsigned}
      - {dtypes: float, expression: "a == -INF"}

signbit:
  kind: elementwise
  summary: Whether the sign bit of x is set, as it is in -0.
  meta: predicate
  errstate: silent
  aten: [signbit]
  fallback: numpy.signbit
  dispatch:
    CPU:
      - {dtypes: float, expression: "sign_bit(a)"}

isclose:
  kind: composite
  summary: Whether |a - b| <= atol + rtol * |b|, or a and b are the same infinity.
  cost: moderate
  signature: "(a: Operand, b: Operand, rtol: Operand = 1e-05, atol: Operand = 1e-08, equal_nan: bool = False)"
  tags: [pointwise, exact]
  variants: [method]
  composite: elementwise.composites.isclose
  fallback: numpy.isclose
  subok: true

_isclose:
  kind: elementwise
  summary: The kernel of isclose.
  signature: (a, b, rtol, atol, equal_nan, /)
  meta: comparison
  types: T, T, parameter, parameter, bool -> bool
  parameters: 3
  promotion: floating
  errstate: silent
  dispatch:
    CPU:
      - {dtypes: float, formula: is_close}
      - {dtypes: complex, formula: complex_is_close}

allclose:
  kind: composite
  summary: Whether isclose holds everywhere. It stops soon after the first difference.
  size: operands
  signature: "(a: Operand, b: Operand, rtol: Operand = 1e-05, atol: Operand = 1e-08, equal_nan: bool = False)"
  tags: [exact]
  composite: elementwise.equality.allclose
  fallback: numpy.allclose

array_equal:
  kind: composite
  summary: Whether two arrays have the same shape and elements. It stops soon after the first difference.
  size: operands
  signature: "(a1: Array, a2: Array, equal_nan: bool = False)"
  tags: [exact]
  composite: elementwise.equality.array_equal
  fallback: numpy.array_equal

# ---- Logic and bits --------------------------------------------------------------------------------------

logical_and:
  kind: elementwise
  summary: Whether both of x1 and x2 are true, that is, not zero.
  meta: comparison
  promotion: logical
  aten: [logical_and]
  fallback: numpy.logical_and
  tags: [commutative]
  identity: true
  reduce: all
  accumulate: cummin
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & b"}
      - {dtypes: integer, expression: "(a != 0.) & (b != 0.)", lanes: unsigned}
      - {dtypes: [float32, float64], expression: "(a != 0.) & (b != 0.)"}

logical_or:
  kind: elementwise
  summary: Whether either of x1 and x2 is true, that is, not zero.
  meta: comparison
  promotion: logical
  aten: [logical_or]
  fallback: numpy.logical_or
  tags: [commutative]
  identity: false
  reduce: any
  accumulate: cummax
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | b"}
      - {dtypes: integer, expression: "(a != 0.) | (b != 0.)", lanes: unsigned}
      - {dtypes: [float32, float64], expression: "(a != 0.) | (b != 0.)"}

logical_xor:
  kind: elementwise
  summary: Whether exactly one of x1 and x2 is true, that is, not zero.
  meta: comparison
  promotion: logical
  aten: [logical_xor]
  fallback: numpy.logical_xor
  tags: [commutative]
  identity: false
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a ^ b"}
      - {dtypes: integer, expression: "(a != 0.) ^ (b != 0.)", lanes: unsigned}
      - {dtypes: [float32, float64], expression: "(a != 0.) ^ (b != 0.)"}

logical_not:
  kind: elementwise
  summary: Whether x is zero.
  meta: predicate
  promotion: logical
  aten: [logical_not]
  fallback: numpy.logical_not
  dispatch:
    CPU:
      - {dtypes: bool, expression: "~a"}
      - {dtypes: integer, expression: "a == 0.", lanes: unsigned}
      - {dtypes: [float32, float64], expression: "a == 0."}

bitwise_and:
  kind: elementwise
  summary: The bits x1 & x2.
  meta: binary
  promotion: safe
  aten: [bitwise_and]
  fallback: numpy.bitwise_and
  tags: [commutative]
  identity: -1
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & b"}
      - {dtypes: integer, expression: "a & b", lanes: unsigned}

bitwise_or:
  kind: elementwise
  summary: The bits x1 | x2.
  meta: binary
  promotion: safe
  aten: [bitwise_or]
  fallback: numpy.bitwise_or
  tags: [commutative]
  identity: 0
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | b"}
      - {dtypes: integer, expression: "a | b", lanes: unsigned}

bitwise_xor:
  kind: elementwise
  summary: The bits x1 ^ x2.
  meta: binary
  promotion: safe
  aten: [bitwise_xor]
  fallback: numpy.bitwise_xor
  tags: [commutative]
  identity: 0
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a ^ b"}
      - {dtypes: integer, expression: "a ^ b", lanes: unsigned}

invert:
  kind: elementwise
  summary: The bits ~x; for bools, not x.
  meta: unary
  aliases: [bitwise_not, bitwise_invert]
  aten: [bitwise_not]
  fallback: numpy.invert
  dispatch:
    CPU:
      - {dtypes: bool, expression: "~a"}
      - {dtypes: integer, expression: "~a", lanes: unsigned}

left_shift:
  kind: elementwise
  summary: x1 << x2. A count that is negative or at least the width gives 0.
  meta: binary
  errstate: silent
  promotion: safe
  aliases: [bitwise_left_shift]
  fallback: numpy.left_shift
  dispatch:
    CPU:
      - dtypes: integer
        formula: left_shift
        lanes: unsigned
        scalar_cases: {when: shifts_within, formula: left_shift_by_scalar}

right_shift:
  kind: elementwise
  summary: x1 >> x2. A count that is negative or at least the width leaves only the sign.
  meta: binary
  errstate: silent
  promotion: safe
  aliases: [bitwise_right_shift]
  fallback: numpy.right_shift
  dispatch:
    CPU:
      - dtypes: integer
        formula: right_shift
        scalar_cases: {when: shifts_within, formula: right_shift_by_scalar}

bitwise_count:
  kind: elementwise
  summary: The number of set bits in |x|.
  meta: unary
  types: T -> uint8
  fallback: numpy.bitwise_count
  dispatch:
    CPU:
      - {dtypes: signed, formula: count_ones_of_magnitude, lanes: unsigned}
      - {dtypes: unsigned, formula: count_ones}

# ---- Choosing --------------------------------------------------------------------------------------------

maximum:
  kind: elementwise
  summary: The larger of x1 and x2, or NaN if either is.
  meta: binary
  errstate: silent
  aten: [maximum]
  fallback: numpy.maximum
  tags: [commutative]
  reduce: max
  accumulate: cummax
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | b"}
      - {dtypes: number, formula: maximum, at: true}
      - {dtypes: complex, formula: complex_maximum}

fmax:
  kind: elementwise
  summary: The larger of x1 and x2, or NaN only if both are.
  meta: binary
  errstate: silent
  aten: [fmax]
  fallback: numpy.fmax
  tags: [commutative]
  reduce: nanmax
  accumulate:
    like: cummax
    module: other_extremes
    kernels:
      - {dtypes: float, input: float64, errstate: silent, identity: nan_identity, step: nanmax_step}
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a | b"}
      - {dtypes: integer, formula: maximum, at: true}
      - {dtypes: float, formula: maximum_number, at: true}
      - {dtypes: complex, formula: complex_maximum_number}

minimum:
  kind: elementwise
  summary: The smaller of x1 and x2, or NaN if either is.
  meta: binary
  errstate: silent
  aten: [minimum]
  fallback: numpy.minimum
  tags: [commutative]
  reduce: min
  accumulate: cummin
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & b"}
      - {dtypes: number, formula: minimum, at: true}
      - {dtypes: complex, formula: complex_minimum}

fmin:
  kind: elementwise
  summary: The smaller of x1 and x2, or NaN only if both are.
  meta: binary
  errstate: silent
  aten: [fmin]
  fallback: numpy.fmin
  tags: [commutative]
  reduce: nanmin
  accumulate:
    like: cummin
    module: other_extremes
    kernels:
      - {dtypes: float, input: float64, errstate: silent, identity: nan_identity, step: nanmin_step}
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a & b"}
      - {dtypes: integer, formula: minimum, at: true}
      - {dtypes: float, formula: minimum_number, at: true}
      - {dtypes: complex, formula: complex_minimum_number}

clip:
  kind: elementwise
  summary: a, limited to [a_min, a_max]. None is no limit, and a_max wins if the limits cross.
  as_numpy_complex: never
  as_numpy: clip
  signature: "(a, a_min=None, a_max=None, *, min: Operand = None, max: Operand = None)"
  meta: ternary
  promotion: bounds
  errstate: silent
  options: _clip_with_options
  aliases: [clamp]
  aten:
    clamp: (self, min=None, max=None)
    clip: (self, min=None, max=None)
  fallback: numpy.clip
  dispatch:
    CPU:
      - {dtypes: bool, expression: "(a | b) & c"}
      - {dtypes: number, formula: clip}
      - {dtypes: complex, formula: complex_clip}

_clip_with_options:
  kind: composite
  summary: The calls of clip that give an option or omit an input.
  signature: >-
    (a: Operand, a_min: Operand = None, a_max: Operand = None, *, min: Operand = None, max: Operand = None,
    **keywords)
  composite: elementwise.overloads.clip
  tags: [passes_foreign]

clamp_min:
  kind: composite
  summary: x, raised to at least min.
  signature: "(x: Operand, /, min: Operand, *, out=None)"
  tags: [pointwise]
  composite: elementwise.composites.clamp_min
  variants: [inplace, method]
  aten:
    clamp_min: (self, min, *, out=None)

clamp_max:
  kind: composite
  summary: x, lowered to at most max.
  signature: "(x: Operand, /, max: Operand, *, out=None)"
  tags: [pointwise]
  composite: elementwise.composites.clamp_max
  variants: [inplace, method]
  aten:
    clamp_max: (self, max, *, out=None)

where:
  kind: elementwise
  summary: x where the condition holds and y elsewhere. With the condition alone, NumPy's nonzero.
  as_numpy: where
  signature: (condition, x=None, y=None, /)
  meta: ternary
  types: bool, T, T -> T
  promotion: select
  options: _where_with_options
  subok: false
  variants: []
  fallback: numpy.where
  dispatch:
    CPU:
      - {dtypes: bool, formula: choose_bool}
      - {dtypes: [number, complex64], expression: "select(a, b, c)", lanes: unsigned}
      - {dtypes: complex128, formula: complex_choose}

_where_with_options:
  kind: composite
  summary: The calls of where that give an option or omit an input.
  signature: "(condition: Operand, x: Operand = ..., y: Operand = ..., **keywords)"
  composite: elementwise.overloads.where
  tags: [passes_foreign]

heaviside:
  kind: elementwise
  summary: 0 where x1 < 0, x2 where x1 is 0, and 1 where x1 > 0.
  meta: binary_float
  errstate: silent
  aten:
    heaviside: (self, values)
  fallback: numpy.heaviside
  dispatch:
    CPU:
      - {dtypes: float, formula: heaviside}

nan_to_num:
  kind: composite
  summary: x with NaN, +inf and -inf replaced; the infinities by default with the largest finite numbers.
  cost: moderate
  signature: >-
    (x: Written[Operand], copy: bool = True, nan: Operand = 0.0, posinf: Operand = None, neginf: Operand = None)
  tags: [pointwise, exact]
  composite: elementwise.composites.nan_to_num
  fallback: numpy.nan_to_num
  subok: true

aten.nan_to_num:
  kind: composite
  summary: nan_to_num without the copy argument.
  signature: "(self: Operand, nan: Operand = None, posinf: Operand = None, neginf: Operand = None, *, out=None)"
  tags: [pointwise]
  composite: elementwise.composites.aten_nan_to_num
  variants: [inplace]

_nan_to_num:
  kind: elementwise
  summary: The kernel of nan_to_num.
  signature: (x, nan, posinf, neginf, /)
  meta: unary
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  errstate: silent
  dispatch:
    CPU:
      - {dtypes: float, formula: replace_non_finite}
      - {dtypes: complex, formula: complex_replace_non_finite}

select:
  kind: composite
  summary: At each place, the choice of the first condition that holds, or else the default.
  size: operands
  signature: "(condlist: Arrays, choicelist: Arrays, default: Array = 0)"
  tags: [exact]
  composite: indexing.choices.select
  fallback: numpy.select

# ---- Rounding, and the parts of a float ------------------------------------------------------------------

rint:
  kind: elementwise
  summary: The nearest integer; a tie goes to the even one.
  meta: unary_float
  errstate: silent
  fallback: numpy.rint
  dispatch:
    CPU:
      - {dtypes: float, expression: "rint(a)"}
      - {dtypes: complex, formula: complex_round_nearest}

floor:
  kind: elementwise
  summary: x rounded down to an integer.
  meta: unary
  errstate: silent
  aten: [floor]
  fallback: numpy.floor
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a"}
      - {dtypes: integer, expression: "a", lanes: unsigned}
      - {dtypes: float, expression: "floor(a)"}

ceil:
  kind: elementwise
  summary: x rounded up to an integer.
  meta: unary
  errstate: silent
  aten: [ceil]
  fallback: numpy.ceil
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a"}
      - {dtypes: integer, expression: "a", lanes: unsigned}
      - {dtypes: float, expression: "ceil(a)"}

trunc:
  kind: elementwise
  summary: x rounded towards zero to an integer.
  meta: unary
  errstate: silent
  overloads: {fix: (x)}
  aten: [trunc, fix]
  fallback: numpy.trunc
  dispatch:
    CPU:
      - {dtypes: bool, expression: "a"}
      - {dtypes: integer, expression: "a", lanes: unsigned}
      - {dtypes: float, expression: "trunc(a)"}

round:
  kind: composite
  summary: a rounded to that many decimals; a tie goes to the even digit.
  cost: moderate
  as_numpy: round
  signature: "(a: Operand, decimals: int = 0, out=None)"
  tags: [pointwise]
  composite: elementwise.composites.round
  variants: [inplace, method]
  overloads: [around]
  aten:
    round: (self, *, decimals=0, out=None)
  fallback: numpy.round
  subok: true

_round:
  kind: elementwise
  summary: round to a positive number of decimals.
  signature: (a, scale, /)
  meta: unary
  types: T, parameter -> T
  parameters: 1
  errstate: silent
  dispatch:
    CPU:
      - {dtypes: float, formula: round_to_fraction}
      - {dtypes: complex, formula: complex_round_to_fraction}

_round_to_multiple:
  kind: elementwise
  summary: round to a negative number of decimals.
  signature: (a, step, /)
  meta: unary
  types: T, parameter -> T
  parameters: 1
  errstate: derived
  cost: moderate
  dispatch:
    CPU:
      - {dtypes: integer, formula: nearest_multiple}
      - {dtypes: float, formula: round_to_multiple}
      - {dtypes: complex, formula: complex_round_to_multiple}

frac:
  kind: elementwise
  summary: x - trunc(x).
  meta: unary_float
  errstate: derived
  aten: [frac]
  dispatch:
    CPU:
      - {dtypes: float, formula: fraction}

modf:
  kind: elementwise
  summary: The fractional and the whole part of x, both with its sign.
  meta: unary_float
  types: T -> T, T
  errstate: silent
  fallback: numpy.modf
  dispatch:
    CPU:
      - {dtypes: float, formula: split_fraction}

frexp:
  kind: elementwise
  summary: m and e with x = m * 2**e and 0.5 <= |m| < 1.
  meta: unary_float
  types: T -> T, int32
  errstate: silent
  aten: [frexp]
  fallback: numpy.frexp
  dispatch:
    CPU:
      - {dtypes: float, formula: frexp}

ldexp:
  kind: elementwise
  summary: x1 * 2**x2 for an integer x2, rounded once.
  meta: binary_float
  errstate: derived
  fallback: numpy.ldexp
  dispatch:
    CPU:
      - {dtypes: float, formula: ldexp, types: "T, int32 -> T"}
      - {dtypes: float, formula: ldexp, types: "T, int64 -> T"}

aten.ldexp:
  kind: elementwise
  summary: self * 2**other, for any other.
  signature: (self, other)
  meta: binary
  promotion: floating
  errstate: derived
  cost: moderate
  dispatch:
    CPU:
      - {dtypes: float, formula: scale_by_power}
      - {dtypes: complex, formula: complex_scale_by_power}

copysign:
  kind: elementwise
  summary: The magnitude of x1 with the sign of x2.
  meta: binary_float
  aten: [copysign]
  fallback: numpy.copysign
  dispatch:
    CPU:
      - {dtypes: float, formula: copysign}

nextafter:
  kind: elementwise
  summary: The next float after x1 in the direction of x2.
  meta: binary_float
  aten: [nextafter]
  fallback: numpy.nextafter
  dispatch:
    CPU:
      - {dtypes: bfloat16, formula: next_after_bfloat16, lanes: unsigned}
      - {dtypes: [float16, float32, float64], formula: next_after, lanes: unsigned}

spacing:
  kind: elementwise
  summary: The distance from x to the next float.
  meta: unary_float
  as_numpy: without_errors  # from NumPy 2.6 on, a float16 that is not finite is no error
  fallback: numpy.spacing
  dispatch:
    CPU:
      - {dtypes: bfloat16, formula: spacing_bfloat16}
      - {dtypes: float16, formula: spacing_float16, errstate: derived}
      - {dtypes: [float32, float64], formula: spacing}

# ---- Elementary functions --------------------------------------------------------------------------------

exp:
  kind: elementwise
  summary: The exponential e**x.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [exp]
  fallback: numpy.exp
  dispatch:
    CPU:
      - {dtypes: float, formula: exp, errstate: decaying, ordinary: exp_is_quiet}
      - {dtypes: complex, formula: complex_exp}

exp2:
  kind: elementwise
  summary: 2**x.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [exp2]
  fallback: numpy.exp2
  dispatch:
    CPU:
      - {dtypes: float, formula: exp2, errstate: decaying, ordinary: exp2_is_quiet}
      - {dtypes: complex, formula: complex_exp2}

expm1:
  kind: elementwise
  summary: e**x - 1, accurate near 0.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [expm1]
  fallback: numpy.expm1
  dispatch:
    CPU:
      - {dtypes: float, formula: expm1}
      - {dtypes: complex, formula: complex_expm1}

log:
  kind: elementwise
  summary: The natural logarithm.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [log]
  fallback: numpy.log
  dispatch:
    CPU:
      - {dtypes: float, formula: log, ordinary: log_is_ordinary}
      - {dtypes: complex, formula: complex_log}

log2:
  kind: elementwise
  summary: The logarithm to base 2.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [log2]
  fallback: numpy.log2
  dispatch:
    CPU:
      - {dtypes: float, formula: log2, ordinary: log_is_ordinary}
      - {dtypes: complex, formula: complex_log2}

log10:
  kind: elementwise
  summary: The logarithm to base 10.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [log10]
  fallback: numpy.log10
  dispatch:
    CPU:
      - {dtypes: float, formula: log10, ordinary: log_is_ordinary}
      - {dtypes: complex, formula: complex_log10}

log1p:
  kind: elementwise
  summary: log(1 + x), accurate near 0.
  as_numpy_complex: never
  meta: unary_float
  errstate: pole
  cost: moderate
  aten: [log1p]
  fallback: numpy.log1p
  dispatch:
    CPU:
      - {dtypes: float, formula: log1p, ordinary: log1p_is_finite}
      - {dtypes: complex, formula: complex_log1p}

logaddexp:
  kind: elementwise
  summary: log(exp(x1) + exp(x2)), without overflow.
  as_numpy: without_nan
  meta: binary_float
  errstate: silent
  cost: heavy
  aten: [logaddexp]
  fallback: numpy.logaddexp
  tags: [commutative]
  identity: -.inf
  reduce: logsumexp
  accumulate: logcumsumexp
  dispatch:
    CPU:
      - {dtypes: float, formula: logaddexp}

logaddexp2:
  kind: elementwise
  summary: log2(2**x1 + 2**x2), without overflow.
  as_numpy: without_nan
  meta: binary_float
  errstate: silent
  cost: heavy
  aten: [logaddexp2]
  fallback: numpy.logaddexp2
  tags: [commutative]
  identity: -.inf
  dispatch:
    CPU:
      - {dtypes: float, formula: logaddexp2}

power:
  kind: elementwise
  summary: x1**x2. Integers have no negative powers.
  as_numpy_complex: never
  as_numpy: power
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
  aliases: [pow]
  aten:
    pow: (self, exponent)
  fallback: numpy.power
  dispatch:
    CPU:
      - dtypes: integer
        formula: integer_power
        guard: {formula: refuse_negative, error: Integers to negative integer powers are not allowed.}
      - dtypes: float
        errstate: decaying
        formula: power
        ordinary: power_is_plain
        scalar_cases: &plain_powers
          - {when: is_two, formula: power_two}
          - {when: is_half, formula: power_half}
          - {when: is_minus_one, formula: power_minus_one}
      - {dtypes: complex, formula: complex_power}

float_power:
  kind: elementwise
  summary: x1**x2, in float64 or complex128. As with NumPy's, bfloat16 stays bfloat16.
  as_numpy_complex: never
  meta: binary_float
  errstate: derived
  cost: moderate
  aten:
    float_power: (self, exponent)
  fallback: numpy.float_power
  dispatch:
    CPU:
      - {dtypes: [bfloat16, float64], formula: power, ordinary: power_is_plain, scalar_cases: *plain_powers}
      - {dtypes: complex128, formula: complex_power}

cbrt:
  kind: elementwise
  summary: The real cube root.
  meta: unary_float
  errstate: silent
  cost: moderate
  fallback: numpy.cbrt
  dispatch:
    CPU:
      - {dtypes: float, formula: cbrt}

hypot:
  kind: elementwise
  summary: sqrt(x1**2 + x2**2), without overflow or underflow on the way.
  meta: binary_float
  errstate: derived
  cost: moderate
  aten: [hypot]
  fallback: numpy.hypot
  tags: [commutative]
  identity: 0
  dispatch:
    CPU:
      - {dtypes: float, formula: hypot}

sin:
  kind: elementwise
  summary: The sine of an angle in radians.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [sin]
  fallback: numpy.sin
  dispatch:
    CPU:
      - {dtypes: float, formula: sin, ordinary: is_moderate_angle}
      - {dtypes: complex, formula: complex_sin}

cos:
  kind: elementwise
  summary: The cosine of an angle in radians.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [cos]
  fallback: numpy.cos
  dispatch:
    CPU:
      - {dtypes: float, formula: cos, ordinary: is_moderate_angle}
      - {dtypes: complex, formula: complex_cos}

tan:
  kind: elementwise
  summary: The tangent of an angle in radians.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [tan]
  fallback: numpy.tan
  dispatch:
    CPU:
      - {dtypes: float, formula: tan, ordinary: is_moderate_angle}
      - {dtypes: complex, formula: complex_tan}

arcsin:
  kind: elementwise
  summary: The inverse sine, in radians.
  meta: unary_float
  errstate: derived
  cost: moderate
  aliases: [asin]
  aten: [arcsin, asin]
  fallback: numpy.arcsin
  dispatch:
    CPU:
      - {dtypes: float, formula: asin}
      - {dtypes: complex, formula: complex_asin}

arccos:
  kind: elementwise
  summary: The inverse cosine, in radians.
  meta: unary_float
  errstate: derived
  cost: moderate
  aliases: [acos]
  aten: [arccos, acos]
  fallback: numpy.arccos
  dispatch:
    CPU:
      - {dtypes: float, formula: acos}
      - {dtypes: complex, formula: complex_acos}

arctan:
  kind: elementwise
  summary: The inverse tangent, in radians.
  meta: unary_float
  errstate: pole
  cost: moderate
  aliases: [atan]
  aten: [arctan, atan]
  fallback: numpy.arctan
  dispatch:
    CPU:
      - {dtypes: float, formula: atan, errstate: silent}
      - {dtypes: complex, formula: complex_atan}

arctan2:
  kind: elementwise
  summary: The angle of the point (x2, x1), in [-pi, pi].
  meta: binary_float
  errstate: silent
  cost: moderate
  aliases: [atan2]
  aten: [atan2, arctan2]
  fallback: numpy.arctan2
  dispatch:
    CPU:
      - {dtypes: float, formula: atan2}

sinh:
  kind: elementwise
  summary: The hyperbolic sine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [sinh]
  fallback: numpy.sinh
  dispatch:
    CPU:
      - {dtypes: float, formula: sinh, ordinary: sinh_is_moderate}
      - {dtypes: complex, formula: complex_sinh}

cosh:
  kind: elementwise
  summary: The hyperbolic cosine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [cosh]
  fallback: numpy.cosh
  dispatch:
    CPU:
      - {dtypes: float, formula: cosh, ordinary: sinh_is_moderate}
      - {dtypes: complex, formula: complex_cosh}

tanh:
  kind: elementwise
  summary: The hyperbolic tangent.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [tanh]
  fallback: numpy.tanh
  dispatch:
    CPU:
      - {dtypes: float, formula: tanh, errstate: silent}
      - {dtypes: complex, formula: complex_tanh}

arcsinh:
  kind: elementwise
  summary: The inverse hyperbolic sine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aliases: [asinh]
  aten: [arcsinh, asinh]
  fallback: numpy.arcsinh
  dispatch:
    CPU:
      - {dtypes: float, formula: asinh, errstate: silent}
      - {dtypes: complex, formula: complex_asinh}

arccosh:
  kind: elementwise
  summary: The inverse hyperbolic cosine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aliases: [acosh]
  aten: [arccosh, acosh]
  fallback: numpy.arccosh
  dispatch:
    CPU:
      - {dtypes: float, formula: acosh}
      - {dtypes: complex, formula: complex_acosh}

arctanh:
  kind: elementwise
  summary: The inverse hyperbolic tangent.
  meta: unary_float
  errstate: pole
  cost: moderate
  aliases: [atanh]
  aten: [arctanh, atanh]
  fallback: numpy.arctanh
  dispatch:
    CPU:
      - {dtypes: float, formula: atanh}
      - {dtypes: complex, formula: complex_atanh}

# ---- Complex numbers -------------------------------------------------------------------------------------

real:
  kind: composite
  summary: The real part, as a view.
  signature: "(val: Viewed[Operand])"
  tags: [pointwise]
  composite: elementwise.composites.part

imag:
  kind: composite
  summary: The imaginary part, as a view where val is complex.
  signature: "(val: Viewed[Operand])"
  tags: [pointwise]
  composite: elementwise.composites.part

angle:
  kind: composite
  summary: The argument of z, in [-pi, pi], or in degrees.
  cost: moderate
  signature: "(z: Operand, deg: bool = False)"
  tags: [pointwise]
  composite: elementwise.composites.angle
  fallback: numpy.angle
  subok: true

aten.angle:
  kind: elementwise
  summary: The argument of a number. For a real one it is pi or 0, and 0 for -0 too.
  signature: (self)
  meta: unary_float
  errstate: silent
  cost: moderate
  variants: []
  dispatch:
    CPU:
      - {dtypes: float, formula: angle_of_real}
      - {dtypes: complex, formula: complex_angle, types: T -> real}

complex:
  kind: elementwise
  summary: The complex number real + imag * 1j, exact for infinities and NaN too.
  signature: (real, imag)
  meta: binary_float
  types: T, T -> complex
  variants: []
  aten:
    complex: (real, imag)
  dispatch:
    CPU:
      - {dtypes: [float32, float64], formula: complex_identity}

polar:
  kind: elementwise
  summary: The complex number with that magnitude and argument.
  signature: (abs, angle)
  meta: binary_float
  types: T, T -> complex
  errstate: derived
  cost: moderate
  variants: []
  aten:
    polar: (abs, angle)
  dispatch:
    CPU:
      - {dtypes: [float32, float64], formula: from_polar}

# ---- Copies and casts ------------------------------------------------------------------------------------

astype:
  kind: composite
  summary: x cast to another dtype.
  as_numpy: never
  signature: "(x: Viewed[Operand], dtype: DType, /, *, copy: bool = True, device: str = None)"
  tags: [pointwise]
  composite: elementwise.composites.astype
  fallback: numpy.astype
  subok: true

copyto:
  kind: composite
  summary: Copies src, broadcast and cast, into dst.
  as_numpy: copyto
  signature: "(dst: Written[Operand], src: Operand, casting: str = 'same_kind', where: Operand = True)"
  tags: [pointwise]
  composite: elementwise.composites.copyto
  fallback: numpy.copyto
  subok: true

_copyto:
  kind: elementwise
  summary: The kernel of copyto. The iterator does the casting.
  meta: unary
  promotion: cast
  dispatch: &copy
    CPU:
      - {dtypes: bool, expression: "a"}
      - {dtypes: [number, complex64], expression: "a", lanes: unsigned}
      - {dtypes: complex128, formula: complex_identity}

_astype:
  kind: elementwise
  summary: The kernel of astype.
  meta: unary
  promotion: cast
  dispatch: *copy

# ---- Special functions -----------------------------------------------------------------------------------

sigmoid:
  kind: elementwise
  summary: The logistic function 1 / (1 + exp(-x)).
  <<: &special {meta: unary_float, promotion: floating, errstate: silent, cost: moderate}
  overloads: [special.expit]
  aten: [sigmoid]
  fallback: scipy.special.expit
  dispatch:
    CPU:
      - {dtypes: float, formula: sigmoid}
      - {dtypes: complex, formula: complex_sigmoid}

logit:
  kind: elementwise
  summary: log(x / (1 - x)), with x first clamped to [eps, 1 - eps] if eps is given.
  signature: (x, /, eps=None)
  <<: *special
  meta: binary_float
  types: T, parameter -> T
  parameters: 1
  options: _logit_with_eps
  aten:
    logit: (self, eps=None)
  dispatch:
    CPU:
      - {dtypes: float, formula: logit_clamped}

_logit_with_eps:
  kind: composite
  summary: The calls of logit that give an option or omit an input.
  signature: "(x: Operand, eps: Operand = None, **keywords)"
  composite: elementwise.special.logit
  tags: [passes_foreign]

special.logit:
  kind: elementwise
  summary: log(x / (1 - x)), the inverse of expit; eps is that of `logit`.
  signature: "(x, /, *, eps: Operand = None)"
  <<: *special
  options: _logit_with_eps
  variants: []
  fallback: scipy.special.logit
  dispatch:
    CPU:
      - {dtypes: float, formula: logit}

special.log_expit:
  kind: elementwise
  summary: The logarithm of expit, accurate in both tails.
  <<: *special
  variants: []
  fallback: scipy.special.log_expit
  dispatch:
    CPU:
      - {dtypes: float, formula: log_expit}

special.entr:
  kind: elementwise
  summary: The entropy term -x log x; 0 at 0 and -inf below.
  <<: *special
  variants: []
  aten: [special_entr]
  fallback: scipy.special.entr
  dispatch:
    CPU:
      - {dtypes: float, formula: entr}

xlogy:
  kind: elementwise
  summary: x1 * log(x2), and 0 where x1 is 0.
  <<: *special
  meta: binary_float
  aliases: [special.xlogy]
  aten: [xlogy]
  fallback: scipy.special.xlogy
  dispatch:
    CPU:
      - {dtypes: float, formula: xlogy}

special.xlog1py:
  kind: elementwise
  summary: x1 * log1p(x2), and 0 where x1 is 0.
  <<: *special
  meta: binary_float
  variants: []
  aten: [special_xlog1py]
  fallback: scipy.special.xlog1py
  dispatch:
    CPU:
      - {dtypes: float, formula: xlog1py}

erf:
  kind: elementwise
  summary: The error function.
  <<: *special
  aliases: [special.erf]
  aten: [erf, special_erf]
  fallback: scipy.special.erf
  dispatch:
    CPU:
      - {dtypes: float, formula: erf}

erfc:
  kind: elementwise
  summary: 1 - erf(x), accurate in the tail.
  <<: *special
  cost: heavy
  aliases: [special.erfc]
  aten: [erfc, special_erfc]
  fallback: scipy.special.erfc
  dispatch:
    CPU:
      - {dtypes: float, formula: erfc}

special.erfcx:
  kind: elementwise
  summary: exp(x**2) * erfc(x).
  <<: *special
  cost: heavy
  variants: []
  aten: [special_erfcx]
  fallback: scipy.special.erfcx
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: erfcx}
      - {dtypes: float64, formula: erfcx, targets: [baseline, avx2]}

erfinv:
  kind: elementwise
  summary: The inverse of erf.
  <<: *special
  aliases: [special.erfinv]
  aten: [erfinv, special_erfinv]
  fallback: scipy.special.erfinv
  dispatch:
    CPU:
      - {dtypes: float, formula: erfinv}

special.erfcinv:
  kind: elementwise
  summary: The inverse of erfc.
  as_numpy: of_normal_numbers
  <<: *special
  variants: []
  fallback: scipy.special.erfcinv
  dispatch:
    CPU:
      - {dtypes: float, formula: erfcinv}

special.ndtr:
  kind: elementwise
  summary: The distribution function of the standard normal distribution.
  <<: *special
  cost: heavy
  variants: []
  fallback: scipy.special.ndtr
  dispatch:
    CPU:
      - {dtypes: float, formula: ndtr}

special.log_ndtr:
  kind: elementwise
  summary: The logarithm of ndtr, accurate in both tails.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_log_ndtr]
  fallback: scipy.special.log_ndtr
  dispatch:
    CPU:
      - {dtypes: float, formula: log_ndtr}

special.ndtri:
  kind: elementwise
  summary: The inverse of ndtr.
  <<: *special
  variants: []
  aten: [special_ndtri]
  fallback: scipy.special.ndtri
  dispatch:
    CPU:
      - {dtypes: float, formula: ndtri}

sinc:
  kind: elementwise
  summary: sin(pi x) / (pi x); exactly 0 at every integer but 0.
  as_numpy: of_moderate_values
  signature: (x)
  <<: *special
  aliases: [special.sinc]
  aten: [sinc]
  fallback: numpy.sinc
  tags: [converts_operands]
  dispatch:
    CPU:
      - {dtypes: float, formula: sinc}
      - {dtypes: complex, formula: complex_sinc}

special.gamma:
  kind: elementwise
  summary: The gamma function.
  <<: *special
  cost: heavy
  variants: []
  fallback: scipy.special.gamma
  dispatch:
    CPU:
      - {dtypes: float, formula: gamma}

lgamma:
  kind: elementwise
  summary: The logarithm of the absolute value of gamma; inf at -inf, as in C.
  <<: *special
  aten: [lgamma, special_gammaln]
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: lgamma}
      - {dtypes: float64, formula: lgamma, targets: [baseline, avx2]}

special.gammaln:
  kind: elementwise
  summary: The logarithm of the absolute value of gamma; -inf at -inf, as in SciPy.
  as_numpy: of_normal_numbers
  <<: *special
  variants: []
  fallback: scipy.special.gammaln
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: gammaln}
      - {dtypes: float64, formula: gammaln, targets: [baseline, avx2]}

digamma:
  kind: elementwise
  summary: The derivative of log gamma.
  <<: *special
  overloads: [special.psi special.digamma]
  aten: [digamma]
  fallback: scipy.special.digamma
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: digamma}
      - {dtypes: float64, formula: digamma, targets: [baseline, avx2]}

polygamma:
  kind: elementwise
  summary: The n-th derivative of digamma; NaN unless n is a whole number and not negative.
  signature: (n, x)
  <<: *special
  meta: binary_float
  cost: heavy
  variants: []
  aliases: [special.polygamma]
  tags: [converts_operands]
  dispatch:
    CPU:
      - {dtypes: float, formula: polygamma}

aten.polygamma:
  kind: composite
  summary: polygamma of one order, which must not be negative.
  signature: "(n: int, self: Operand, *, out=None)"
  tags: [pointwise]
  composite: elementwise.special.aten_polygamma

igamma:
  kind: elementwise
  summary: The regularised lower incomplete gamma function P(x1, x2).
  as_numpy: of_moderate_values
  <<: *special
  meta: binary_float
  cost: heavy
  overloads: [special.gammainc]
  aten: [igamma]
  fallback: scipy.special.gammainc
  dispatch:
    CPU:
      - {dtypes: float, formula: gammainc}

igammac:
  kind: elementwise
  summary: The regularised upper incomplete gamma function Q(x1, x2) = 1 - P(x1, x2).
  as_numpy: of_moderate_values
  <<: *special
  meta: binary_float
  cost: heavy
  overloads: [special.gammaincc]
  aten: [igammac]
  fallback: scipy.special.gammaincc
  dispatch:
    CPU:
      - {dtypes: float, formula: gammaincc}

i0:
  kind: elementwise
  summary: The modified Bessel function of the first kind of order 0.
  as_numpy: below_overflow
  signature: (x)
  <<: *special
  cost: heavy
  aten: [i0]
  fallback: numpy.i0
  tags: [converts_operands]
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i0}

special.i0:
  kind: elementwise
  summary: The modified Bessel function of the first kind of order 0.
  as_numpy: below_overflow
  <<: *special
  cost: heavy
  variants: []
  aten: [special_modified_bessel_i0]
  fallback: scipy.special.i0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i0}

special.i1:
  kind: elementwise
  summary: The modified Bessel function of the first kind of order 1.
  as_numpy: below_overflow
  <<: *special
  cost: heavy
  variants: []
  aten: [special_i1, special_modified_bessel_i1]
  fallback: scipy.special.i1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i1}

special.i0e:
  kind: elementwise
  summary: exp(-abs(x)) * i0(x).
  <<: *special
  variants: []
  aten: [special_i0e]
  fallback: scipy.special.i0e
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: bessel_i0e}
      - {dtypes: float64, formula: bessel_i0e, targets: [baseline, avx2]}

special.i1e:
  kind: elementwise
  summary: exp(-abs(x)) * i1(x).
  <<: *special
  variants: []
  aten: [special_i1e]
  fallback: scipy.special.i1e
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: bessel_i1e}
      - {dtypes: float64, formula: bessel_i1e, targets: [baseline, avx2]}

special.j0:
  kind: elementwise
  summary: The Bessel function of the first kind of order 0.
  as_numpy: of_small_arguments
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_j0]
  fallback: scipy.special.j0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_j0}

special.j1:
  kind: elementwise
  summary: The Bessel function of the first kind of order 1.
  as_numpy: of_small_arguments
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_j1]
  fallback: scipy.special.j1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_j1}

special.y0:
  kind: elementwise
  summary: The Bessel function of the second kind of order 0.
  as_numpy: of_small_arguments
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_y0]
  fallback: scipy.special.y0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_y0}

special.y1:
  kind: elementwise
  summary: The Bessel function of the second kind of order 1.
  as_numpy: of_small_arguments
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_y1]
  fallback: scipy.special.y1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_y1}

special.k0:
  kind: elementwise
  summary: The modified Bessel function of the second kind of order 0.
  as_numpy: of_normal_numbers
  <<: *special
  cost: heavy
  variants: []
  aten: [special_modified_bessel_k0]
  fallback: scipy.special.k0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k0}

special.k1:
  kind: elementwise
  summary: The modified Bessel function of the second kind of order 1.
  as_numpy: of_normal_numbers
  <<: *special
  cost: heavy
  variants: []
  aten: [special_modified_bessel_k1]
  fallback: scipy.special.k1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k1}

special.k0e:
  kind: elementwise
  summary: exp(x) * k0(x).
  as_numpy: of_normal_numbers
  <<: *special
  variants: []
  fallback: scipy.special.k0e
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k0e}

special.k1e:
  kind: elementwise
  summary: exp(x) * k1(x).
  as_numpy: of_normal_numbers
  <<: *special
  variants: []
  fallback: scipy.special.k1e
  dispatch:
    CPU:
      - {dtypes: [float16, bfloat16, float32], formula: bessel_k1e}
      - {dtypes: float64, formula: bessel_k1e, targets: [baseline, avx2]}

kaiser:
  kind: structured
  summary: The symmetric Kaiser window of M samples.
  signature: "(M: float, beta: Scalar)"
  meta: elementwise.special.kaiser_meta
  fallback: numpy.kaiser
  subok: true
  dispatch:
    CPU: elementwise.special.kaiser

aten.kaiser_window:
  kind: structured
  summary: The Kaiser window, periodic unless told otherwise.
  signature: >-
    (window_length: int, periodic: bool = True, beta: Scalar = 12.0, *, dtype: DType = None, device: str = None)
  meta: elementwise.special.kaiser_window_meta
  dispatch:
    CPU: elementwise.special.kaiser

_kaiser:
  kind: elementwise
  summary: The kernel of kaiser.
  signature: (index, start, last, beta, /)
  <<: *special
  types: T, T, T, T -> T
  cost: heavy
  dispatch:
    CPU:
      - {dtypes: float64, formula: kaiser_sample}

# SciPy's own versions of NumPy's functions give float64 for every integer, and no warnings.

special.expm1:
  kind: elementwise
  summary: e**x - 1, accurate near 0.
  <<: *special
  variants: []
  fallback: scipy.special.expm1
  dispatch:
    CPU:
      - {dtypes: float, formula: expm1}

special.log1p:
  kind: elementwise
  summary: log(1 + x), accurate near 0.
  <<: *special
  variants: []
  fallback: scipy.special.log1p
  dispatch:
    CPU:
      - {dtypes: float, formula: log1p}

special.exp2:
  kind: elementwise
  summary: 2**x.
  <<: *special
  variants: []
  fallback: scipy.special.exp2
  dispatch:
    CPU:
      - {dtypes: float, formula: exp2}

special.cbrt:
  kind: elementwise
  summary: The cube root.
  <<: *special
  variants: []
  fallback: scipy.special.cbrt
  dispatch:
    CPU:
      - {dtypes: float, formula: cbrt}

# ---- Reductions ----------------------------------------------------------------------------------------

sum:
  kind: structured
  summary: The sum of the elements. Floats are summed at least as accurately as pairwise, along every axis.
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, keepdims: bool = False, initial: Scalar = None,
    where: Operand = True)
  merge: add
  variants: [method]
  tags: [reduction]
  meta: reductions.folds.fold_meta
  fallback: numpy.sum
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    module: sums
    elements: total
    bools: count_nonzero
    suspect: overflow
    fields: 2
    identity: sum_identity
    leaf: sum_leaf
    merge: sum_merge
    finish: sum_finish
    kernels:
      - {dtypes: [float64, complex]}
      - {dtypes: [bfloat16, float16, float32], fields: 1, identity: plain_sum_identity, leaf: pairwise_sum_leaf,
         merge: plain_sum_merge, finish: plain_sum_finish}
      - &wrapping_sum
        {dtypes: integer, fields: 1, identity: zero_identity, leaf: wrapping_sum_leaf, merge: plain_sum_merge,
         finish: null}
      - {dtypes: bool, like: max}

nansum:
  kind: structured
  summary: The sum of the elements that are not NaN.
  cost: moderate
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, keepdims: bool = False, initial: Scalar = None,
    where: Operand = True)
  merge: add
  tags: [reduction, skips_nan, converts_operands]
  variants: [method]
  meta: reductions.folds.fold_meta
  fallback: numpy.nansum
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    like: sum
    module: sums
    kernels:
      - {dtypes: float, fields: 2, identity: sum_identity, leaf: nansum_leaf, merge: sum_merge, finish: sum_finish}

prod:
  kind: structured
  summary: The product of the elements.
  as_numpy: integer_product
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, keepdims: bool = False, initial: Scalar = None,
    where: Operand = True)
  merge: multiply
  variants: [method]
  tags: [reduction]
  meta: reductions.folds.fold_meta
  fallback: numpy.prod
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    module: sums
    elements: total
    identity: product_identity
    leaf: product_leaf
    merge: product_merge
    kernels:
      - dtypes: float
        lanes: float64
        scaled:
          {fields: 2, identity: scaled_identity, leaf: scaled_leaf, merge: scaled_merge, finish: scaled_finish,
           finish_errstate: exact}
      - dtypes: complex
        fold: _complex_product
        scaled: {input: complex128, fields: 2, across: scaled_complex_across, finish: scaled_complex_finish}
      - {dtypes: unsigned, input: uint64}
      - {dtypes: signed, input: int64, lanes: uint64}
      - {dtypes: bool, like: min}

nanprod:
  kind: structured
  summary: The product of the elements that are not NaN.
  cost: moderate
  as_numpy: integer_product
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, keepdims: bool = False, initial: Scalar = None,
    where: Operand = True)
  merge: multiply
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.folds.fold_meta
  fallback: numpy.nanprod
  dispatch: {CPU: reductions.folds.fold}
  reducer: prod

min:
  kind: structured
  summary: The least element, or NaN if there is one.
  signature: >-
    (a: Array, axis: Axes = None, out=None, keepdims: bool = False, initial: Scalar = None, where: Operand = True)
  merge: minimum
  variants: [method]
  tags: [reduction]
  meta: reductions.folds.extreme_meta
  overloads: [amin]
  fallback: numpy.min
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    module: extremes
    errstate: silent
    identity: min_identity
    leaf: min_leaf
    merge: min_merge
    kernels:
      - {dtypes: number}
      - {dtypes: bool, lanes: uint8, along: all_along, stops: until_false}
      - {dtypes: complex, fold: minimum}

max:
  kind: structured
  summary: The greatest element, or NaN if there is one.
  signature: >-
    (a: Array, axis: Axes = None, out=None, keepdims: bool = False, initial: Scalar = None, where: Operand = True)
  merge: maximum
  variants: [method]
  tags: [reduction]
  meta: reductions.folds.extreme_meta
  overloads: [amax]
  fallback: numpy.max
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    module: extremes
    errstate: silent
    identity: max_identity
    leaf: max_leaf
    merge: max_merge
    kernels:
      - {dtypes: number}
      - {dtypes: bool, lanes: uint8, along: any_along, stops: until_true}
      - {dtypes: complex, fold: maximum}

nanmin:
  kind: structured
  summary: The least element that is not NaN.
  cost: moderate
  signature: >-
    (a: Array, axis: Axes = None, out=None, keepdims: bool = False, initial: Scalar = None, where: Operand = True)
  merge: fmin
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.folds.extreme_meta
  fallback: numpy.nanmin
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    like: min
    module: other_extremes
    kernels:
      - {dtypes: float, errstate: silent, identity: nan_identity, leaf: nanmin_leaf, merge: nanmin_merge,
         finish: nan_finish}
      - {dtypes: complex, fold: fmin}

nanmax:
  kind: structured
  summary: The greatest element that is not NaN.
  cost: moderate
  signature: >-
    (a: Array, axis: Axes = None, out=None, keepdims: bool = False, initial: Scalar = None, where: Operand = True)
  merge: fmax
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.folds.extreme_meta
  fallback: numpy.nanmax
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    like: max
    module: other_extremes
    kernels:
      - {dtypes: float, errstate: silent, identity: nan_identity, leaf: nanmax_leaf, merge: nanmax_merge,
         finish: nan_finish}
      - {dtypes: complex, fold: fmax}

any:
  kind: structured
  summary: Whether any element is true.
  signature: "(a: Array, axis: Axes = None, out=None, keepdims: bool = False, *, where: Operand = True)"
  merge: logical_or
  variants: [method]
  tags: [reduction, exact]
  meta: reductions.folds.truth_meta
  fallback: numpy.any
  dispatch: {CPU: reductions.folds.fold}
  reducer: {like: max, elements: bool}

all:
  kind: structured
  summary: Whether every element is true.
  signature: "(a: Array, axis: Axes = None, out=None, keepdims: bool = False, *, where: Operand = True)"
  merge: logical_and
  variants: [method]
  tags: [reduction, exact]
  meta: reductions.folds.truth_meta
  fallback: numpy.all
  dispatch: {CPU: reductions.folds.fold}
  reducer: {like: min, elements: bool}

count_nonzero:
  kind: structured
  summary: How many elements are not zero.
  signature: "(a: Array, axis: Axes = None, *, keepdims: bool = False)"
  merge: add
  tags: [reduction, converts_operands]
  variants: [method]
  size: truths
  meta: reductions.folds.count_meta
  fallback: numpy.count_nonzero
  dispatch: {CPU: reductions.folds.fold}
  reducer:
    module: sums
    elements: bool
    results: index
    kernels:
      - {<<: *wrapping_sum, dtypes: bool, lanes: uint64, result: int64, along: count_along, across: count_across}

mean:
  kind: structured
  summary: The arithmetic mean.
  as_numpy: mean
  as_numpy_complex: complex_mean
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, keepdims: bool = False, *, where: Operand = True)
  merge: mean
  variants: [method]
  tags: [reduction]
  meta: reductions.moments.mean_meta
  fallback: numpy.mean
  dispatch: {CPU: reductions.moments.mean}
  reducer:
    module: sums
    elements: floating
    suspect: overflow
    fields: 2
    identity: sum_identity
    finish: mean_finish
    kernels:
      - {dtypes: [float64, complex], leaf: sum_leaf, merge: sum_merge}
      - {dtypes: [bfloat16, float16, float32], fields: 1, identity: plain_sum_identity, leaf: widened_sum_leaf,
         merge: plain_sum_merge, finish: plain_mean_finish}

nanmean:
  kind: structured
  summary: The mean of the elements that are not NaN.
  cost: moderate
  as_numpy: mean
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, keepdims: bool = False, *, where: Operand = True)
  merge: mean
  tags: [reduction, skips_nan, converts_operands]
  variants: [method]
  meta: reductions.moments.mean_meta
  fallback: numpy.nanmean
  dispatch: {CPU: reductions.moments.mean}
  reducer:
    like: mean
    module: sums
    kernels:
      - {dtypes: float, fields: 3, identity: nanmean_identity, leaf: nanmean_leaf, merge: nanmean_merge,
         finish: nanmean_finish}

var:
  kind: structured
  summary: The sum of squared distances from the mean, over n - ddof.
  cost: moderate
  as_numpy: mean
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, ddof: float = 0, keepdims: bool = False, *,
    where: Operand = True, mean: Array = None, correction: float = None)
  merge: var
  variants: [method]
  tags: [reduction]
  meta: reductions.moments.spread_meta
  fallback: numpy.var
  dispatch: {CPU: reductions.moments.variance}
  reducer:
    module: moments
    elements: floating
    cost: 2
    suspect: [overflow, underflow]
    kernels:
      - &moments
        {dtypes: float, fields: 4, identity: moments_identity, leaf: moments_leaf, merge: moments_merge,
         finish: variance_finish}

std:
  kind: structured
  summary: The square root of the variance.
  cost: moderate
  as_numpy: root_of_squares
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, ddof: float = 0, keepdims: bool = False, *,
    where: Operand = True, mean: Array = None, correction: float = None)
  merge: std
  variants: [method]
  tags: [reduction]
  meta: reductions.moments.spread_meta
  fallback: numpy.std
  dispatch: {CPU: reductions.moments.deviation}
  reducer:
    like: var
    module: moments
    kernels:
      - {<<: *moments, finish: deviation_finish}

nanvar:
  kind: structured
  summary: The variance of the elements that are not NaN.
  cost: moderate
  as_numpy: mean
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, ddof: float = 0, keepdims: bool = False, *,
    where: Operand = True, mean: Array = None, correction: float = None)
  merge: var
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.moments.spread_meta
  fallback: numpy.nanvar
  dispatch: {CPU: reductions.moments.variance}
  reducer:
    like: var
    module: moments
    kernels:
      - {<<: *moments, leaf: nan_moments_leaf, finish: nan_variance_finish}

nanstd:
  kind: structured
  summary: The standard deviation of the elements that are not NaN.
  cost: moderate
  as_numpy: root_of_squares
  signature: >-
    (a: Array, axis: Axes = None, dtype: DType = None, out=None, ddof: float = 0, keepdims: bool = False, *,
    where: Operand = True, mean: Array = None, correction: float = None)
  merge: std
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.moments.spread_meta
  fallback: numpy.nanstd
  dispatch: {CPU: reductions.moments.deviation}
  reducer:
    like: std
    module: moments
    kernels:
      - {<<: *moments, leaf: nan_moments_leaf, finish: nan_deviation_finish}

argmin:
  kind: structured
  summary: The index of the first least element, or of the first NaN.
  signature: "(a: Array, axis: Axis = None, out=None, *, keepdims: bool = False)"
  variants: [method]
  tags: [reduction, exact]
  meta: reductions.extremes.index_meta
  fallback: numpy.argmin
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    module: searches
    results: [unused, index]
    errstate: silent
    identity: min_identity
    leaf: min_leaf
    merge: min_merge
    beats: min_beats
    kernels:
      - {dtypes: number}
      - {dtypes: bool, lanes: uint8, beats: false_beats, along: first_false_along, stops: until_false}

argmax:
  kind: structured
  summary: The index of the first greatest element, or of the first NaN.
  signature: "(a: Array, axis: Axis = None, out=None, *, keepdims: bool = False)"
  variants: [method]
  tags: [reduction, exact]
  meta: reductions.extremes.index_meta
  fallback: numpy.argmax
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    module: searches
    results: [unused, index]
    errstate: silent
    identity: max_identity
    leaf: max_leaf
    merge: max_merge
    beats: max_beats
    kernels:
      - {dtypes: number}
      - {dtypes: bool, lanes: uint8, beats: true_beats, along: first_true_along, stops: until_true}

nanargmin:
  kind: structured
  summary: The index of the first least element that is not NaN.
  cost: moderate
  as_numpy: of_moderate_values
  signature: "(a: Array, axis: Axis = None, out=None, *, keepdims: bool = False)"
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.extremes.index_meta
  fallback: numpy.nanargmin
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    like: argmin
    module: other_extremes
    kernels:
      - {dtypes: float, errstate: silent, identity: nan_identity, leaf: nanmin_leaf, merge: nanmin_merge,
         finish: nan_finish, beats: nanmin_beats}

nanargmax:
  kind: structured
  summary: The index of the first greatest element that is not NaN.
  cost: moderate
  as_numpy: of_moderate_values
  signature: "(a: Array, axis: Axis = None, out=None, *, keepdims: bool = False)"
  tags: [reduction, skips_nan, converts_operands]
  meta: reductions.extremes.index_meta
  fallback: numpy.nanargmax
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    like: argmax
    module: other_extremes
    kernels:
      - {dtypes: float, errstate: silent, identity: nan_identity, leaf: nanmax_leaf, merge: nanmax_merge,
         finish: nan_finish, beats: nanmax_beats}

ptp:
  kind: structured
  summary: The greatest element minus the least.
  signature: "(a: Array, axis: Axes = None, out=None, keepdims: bool = False)"
  tags: [reduction]
  meta: reductions.extremes.ptp_meta
  fallback: numpy.ptp
  dispatch: {CPU: reductions.extremes.ptp}

aminmax:
  kind: structured
  summary: The least and the greatest element, found in one pass.
  signature: "(a: Array, dim: Axes = None, keepdim: bool = None, *, axis: Axes = None, keepdims: bool = None)"
  tags: [reduction]
  variants: [method]
  meta: reductions.extremes.aminmax_meta
  aten:
    aminmax: (self, *, dim=None, keepdim=False)
  dispatch: {CPU: reductions.extremes.aminmax}
  reducer:
    module: extremes
    results: [T, T]
    kernels:
      - {dtypes: number, errstate: silent, fields: 2, identity: bounds_identity, leaf: bounds_leaf, merge: bounds_merge}

_min:
  kind: structured
  summary: The least elements along a dimension, and their indices.
  signature: "(x: Array, dim: Axis, keepdim: bool)"
  meta: reductions.extremes.with_indices_meta
  dispatch: {CPU: reductions.extremes.fill}

_max:
  kind: structured
  summary: The greatest elements along a dimension, and their indices.
  signature: "(x: Array, dim: Axis, keepdim: bool)"
  meta: reductions.extremes.with_indices_meta
  dispatch: {CPU: reductions.extremes.fill}

linalg.vector_norm:
  kind: structured
  summary: The norm of order `ord` of the elements along some axes.
  as_numpy: norm
  signature: "(x: Array, /, *, axis: Axes = None, keepdims: bool = False, ord: Any = 2)"
  tags: [reduction]
  meta: reductions.norms.vector_norm_meta
  fallback: numpy.linalg.vector_norm
  dispatch: {CPU: reductions.norms.vector_norm}
  reducer:
    module: sums
    elements: floating
    suspect: [overflow, underflow]
    kernels:
      - {dtypes: float, fields: 2, identity: sum_identity, leaf: squares_leaf, merge: sum_merge, finish: norm_finish}

aten.linalg_vector_norm:
  kind: structured
  summary: The norm of order `ord` of the elements along some dimensions.
  signature: "(self: Array, ord: Any = 2, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None)"
  tags: [reduction]
  meta: reductions.norms.aten_vector_norm_meta
  dispatch: {CPU: reductions.norms.vector_norm}

renorm:
  kind: structured
  summary: x, with each slice along a dimension whose p-norm exceeds maxnorm scaled down to it.
  signature: "(x: Array, p: Any, dim: Axis = None, maxnorm: float = None, *, axis: Axis = None)"
  tags: [normalization]
  meta: reductions.norms.renorm_meta
  variants: [inplace, method]
  aten:
    renorm: (self, p, dim, maxnorm)
  dispatch: {CPU: reductions.norms.renorm}

special.logsumexp:
  kind: structured
  summary: log(sum(b * exp(a))), without overflow.
  cost: moderate
  as_numpy: log_sum
  signature: "(a: Operand, axis: Axes = None, b: Operand = None, keepdims: bool = False, return_sign: bool = False)"
  tags: [reduction]
  meta: reductions.log_sums.logsumexp_meta
  fallback: scipy.special.logsumexp
  dispatch: {CPU: reductions.log_sums.logsumexp}
  reducer:
    module: moments
    elements: floating
    cost: 8
    kernels:
      - &log_sum
        {dtypes: float, errstate: silent, fields: 3, identity: log_sum_identity, leaf: log_sum_leaf,
         merge: log_sum_merge, finish: log_sum_finish}

special.softmax:
  kind: structured
  summary: exp(x) over its sum along the axes, without overflow.
  cost: moderate
  signature: "(x: Array, axis: Axes = None)"
  tags: [normalization]
  meta: reductions.log_sums.softmax_meta
  fallback: scipy.special.softmax
  dispatch: {CPU: reductions.log_sums.softmax}
  reducer:
    like: logsumexp
    module: moments
    results: [T, T]
    kernels:
      - {<<: *log_sum, finish: softmax_finish}

special.log_softmax:
  kind: structured
  summary: The logarithm of softmax, without underflow.
  cost: moderate
  signature: "(x: Array, axis: Axes = None)"
  tags: [normalization]
  meta: reductions.log_sums.softmax_meta
  fallback: scipy.special.log_softmax
  dispatch: {CPU: reductions.log_sums.softmax}
  reducer:
    like: logsumexp
    module: moments
    results: [T, T]
    kernels:
      - {<<: *log_sum, finish: log_softmax_finish}

aten._log_softmax:
  kind: structured
  summary: log_softmax along a dimension; with half_to_float, a reduced float gives float32.
  signature: "(self: Array, dim: Axes, half_to_float: bool)"
  tags: [normalization]
  meta: reductions.log_sums.aten_log_softmax_meta
  dispatch: {CPU: reductions.log_sums.softmax}

logsumexp:
  kind: composite
  summary: log(sum(exp(self))) along some dimensions, without overflow.
  signature: >-
    (self: Array, dim: Axes = None, keepdim: bool = None, *, axis: Axes = None, keepdims: bool = None, out=None)
  variants: [method]
  composite: reductions.aten.logsumexp
  aten:
    logsumexp: (self, dim, keepdim=False, *, out=None)

softmax:
  kind: composite
  summary: exp(self) over its sum along a dimension.
  signature: "(self: Array, dim: Axes = None, *, axis: Axes = None, dtype: DType = None, out=None)"
  tags: [normalization]
  variants: [method]
  composite: reductions.aten.softmax

log_softmax:
  kind: composite
  summary: The logarithm of softmax along a dimension.
  signature: "(self: Array, dim: Axes = None, *, axis: Axes = None, dtype: DType = None, out=None)"
  tags: [normalization]
  variants: [method]
  composite: reductions.aten.softmax

# ---- Scans ---------------------------------------------------------------------------------------------

cumsum:
  kind: structured
  summary: The running sums. Each is the exact sum rounded, or nearly so.
  cost: moderate
  signature: "(a: Array, axis: Axis = None, dtype: DType = None, out=None)"
  variants: [method]
  tags: [scan]
  meta: reductions.scans.total_meta
  fallback: numpy.cumsum
  dispatch: {CPU: reductions.scans.running_total}
  reducer:
    module: sums
    elements: total
    combine: add
    cost: 4
    fields: 2
    identity: sum_identity
    kernels:
      - {dtypes: float64, step: sum_step, along: running_sums_along, totals: {leaf: exact_sum_leaf, merge: sum_merge}}
      - dtypes: [bfloat16, float16, float32]
        fields: 1
        identity: plain_sum_identity
        step: plain_sum_step
        lanes: float64
        totals: {leaf: widened_sum_leaf, merge: plain_sum_merge}
      - &wrapping_cumsum
        {dtypes: unsigned, input: uint64, fields: 1, identity: zero_identity, step: plain_sum_step,
         totals: {leaf: wrapping_sum_leaf, merge: plain_sum_merge}}
      - {<<: *wrapping_cumsum, dtypes: signed, input: int64, lanes: uint64}
      - {dtypes: bool, like: cummax}

cumprod:
  kind: structured
  summary: The running products.
  cost: moderate
  signature: "(a: Array, axis: Axis = None, dtype: DType = None, out=None)"
  variants: [method]
  tags: [scan]
  meta: reductions.scans.total_meta
  fallback: numpy.cumprod
  dispatch: {CPU: reductions.scans.running_total}
  reducer:
    module: sums
    elements: total
    combine: multiply
    cost: 4
    identity: product_identity
    step: product_step
    kernels:
      - {dtypes: float, lanes: float64, scaled: {fields: 4, identity: scaled_scan_identity, step: scaled_step}}
      - {dtypes: complex, fold: _complex_product, scaled: {input: complex128, fields: 2, across: scaled_complex_across}}
      - {dtypes: unsigned, input: uint64}
      - {dtypes: signed, input: int64, lanes: uint64}
      - {dtypes: bool, like: cummin}

nancumsum:
  kind: structured
  summary: The running sums, with NaN taken as 0.
  cost: moderate
  signature: "(a: Array, axis: Axis = None, dtype: DType = None, out=None)"
  tags: [scan, skips_nan, converts_operands]
  meta: reductions.scans.total_meta
  fallback: numpy.nancumsum
  dispatch: {CPU: reductions.scans.running_total}
  reducer: cumsum

nancumprod:
  kind: structured
  summary: The running products, with NaN taken as 1.
  cost: moderate
  signature: "(a: Array, axis: Axis = None, dtype: DType = None, out=None)"
  tags: [scan, skips_nan, converts_operands]
  meta: reductions.scans.total_meta
  fallback: numpy.nancumprod
  dispatch: {CPU: reductions.scans.running_total}
  reducer: cumprod

cumulative_sum:
  kind: structured
  summary: The running sums along one axis, from 0 if include_initial.
  cost: moderate
  signature: "(x: Array, /, *, axis: Axis = None, dtype: DType = None, out=None, include_initial: bool = False)"
  tags: [scan]
  meta: reductions.scans.cumulative_meta
  fallback: numpy.cumulative_sum
  dispatch: {CPU: reductions.scans.running_total}
  reducer: cumsum

cumulative_prod:
  kind: structured
  summary: The running products along one axis, from 1 if include_initial.
  cost: moderate
  signature: "(x: Array, /, *, axis: Axis = None, dtype: DType = None, out=None, include_initial: bool = False)"
  tags: [scan]
  meta: reductions.scans.cumulative_meta
  fallback: numpy.cumulative_prod
  dispatch: {CPU: reductions.scans.running_total}
  reducer: cumprod

cummin:
  kind: structured
  summary: The least element so far, and the last index at which it stood.
  signature: "(x: Array, dim: Axis = None, *, axis: Axis = None)"
  tags: [scan]
  variants: [method]
  meta: reductions.scans.scan_meta
  aten:
    cummin: (self, dim)
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    module: other_extremes
    results: [T, index]
    cost: 4
    errstate: silent
    fields: 2
    identity: running_min_identity
    step: min_step
    kernels:
      - {dtypes: float, lanes: float64}
      - {dtypes: signed, input: int64}
      - {dtypes: [bool, unsigned], input: uint64}

cummax:
  kind: structured
  summary: The greatest element so far, and the last index at which it stood.
  signature: "(x: Array, dim: Axis = None, *, axis: Axis = None)"
  tags: [scan]
  variants: [method]
  meta: reductions.scans.scan_meta
  aten:
    cummax: (self, dim)
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    module: other_extremes
    results: [T, index]
    cost: 4
    errstate: silent
    fields: 2
    identity: running_max_identity
    step: max_step
    kernels:
      - {dtypes: float, lanes: float64}
      - {dtypes: signed, input: int64}
      - {dtypes: [bool, unsigned], input: uint64}

logcumsumexp:
  kind: structured
  summary: The logarithms of the running sums of exp(x), without overflow.
  signature: "(x: Array, dim: Axis = None, *, axis: Axis = None)"
  tags: [scan]
  variants: [method]
  meta: reductions.scans.scan_meta
  aten:
    logcumsumexp: (self, dim)
    _logcumsumexp: (self, dim)
  dispatch: {CPU: reductions.extremes.fill}
  reducer:
    module: moments
    elements: floating
    cost: 32
    kernels:
      - {dtypes: float, input: float64, errstate: silent, fields: 3, identity: log_sum_identity, step: log_sum_step,
         totals: {leaf: log_sum_leaf, merge: log_sum_merge}}

diff:
  kind: composite
  summary: The n-th differences of neighbours along an axis.
  signature: >-
    (a: Viewed[Operand], n: int = 1, axis: Axis = -1, prepend: Array = None, append: Array = None, *, out=None)
  tags: [join, converts_operands, exact]
  variants: [method]
  composite: reductions.scans.diff
  fallback: numpy.diff

# ---- ATen's overloads of reductions and scans ----------------------------------------------------------

aten.sum:
  kind: composite
  summary: The sum along some dimensions, or along all.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None, out=None)"
  composite: reductions.aten.over_dims

aten.nansum:
  kind: composite
  summary: The sum, without NaN, along some dimensions, or along all.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None, out=None)"
  tags: [skips_nan]
  composite: reductions.aten.over_dims

aten.prod:
  kind: composite
  summary: The product along some dimensions, or along all.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None, out=None)"
  composite: reductions.aten.over_dims

aten.mean:
  kind: composite
  summary: The mean along some dimensions, or along all.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None, out=None)"
  composite: reductions.aten.over_dims

aten.var:
  kind: composite
  summary: The variance, which divides by n - 1 unless told otherwise.
  signature: >-
    (self: Array, dim: Axes = None, unbiased: bool = None, keepdim: bool = False, *, correction: float = None,
    out=None)
  composite: reductions.aten.spread

aten.std:
  kind: composite
  summary: The standard deviation, which divides by n - 1 unless told otherwise.
  signature: >-
    (self: Array, dim: Axes = None, unbiased: bool = None, keepdim: bool = False, *, correction: float = None,
    out=None)
  composite: reductions.aten.spread

aten.amin:
  kind: composite
  summary: The least element along some dimensions, or along all.
  signature: "(self: Array, dim: Axes = (), keepdim: bool = False, *, out=None)"
  composite: reductions.aten.over_dims

aten.min:
  kind: composite
  summary: The least element; with a dimension, the least along it and their indices; with two arrays, their minimum.
  signature: "(self: Operand, other: Operand = None, keepdim: bool = False, *, dim: Axis = None, out=None)"
  composite: reductions.aten.extreme

aten.argmin:
  kind: composite
  summary: The index of the first least element.
  signature: "(self: Array, dim: Axis = None, keepdim: bool = False, *, out=None)"
  composite: reductions.aten.over_dims

aten.amax:
  kind: composite
  summary: The greatest element along some dimensions, or along all.
  signature: "(self: Array, dim: Axes = (), keepdim: bool = False, *, out=None)"
  composite: reductions.aten.over_dims

aten.max:
  kind: composite
  summary: The greatest element; with a dimension, the greatest along it and their indices; with two arrays, their maximum.
  signature: "(self: Operand, other: Operand = None, keepdim: bool = False, *, dim: Axis = None, out=None)"
  composite: reductions.aten.extreme

aten.argmax:
  kind: composite
  summary: The index of the first greatest element.
  signature: "(self: Array, dim: Axis = None, keepdim: bool = False, *, out=None)"
  composite: reductions.aten.over_dims

aten.all:
  kind: composite
  summary: Whether every element is true.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, out=None)"
  composite: reductions.aten.over_dims

aten.any:
  kind: composite
  summary: Whether any element is true.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, out=None)"
  composite: reductions.aten.over_dims

aten.cumsum:
  kind: composite
  summary: The running sums along a dimension.
  signature: "(self: Array, dim: Axis, *, dtype: DType = None, out=None)"
  tags: [scan]
  composite: reductions.aten.running_total
  aliases: [aten._cumsum]
  variants: [inplace]

aten.cumprod:
  kind: composite
  summary: The running products along a dimension.
  signature: "(self: Array, dim: Axis, *, dtype: DType = None, out=None)"
  tags: [scan]
  composite: reductions.aten.running_total
  aliases: [aten._cumprod]
  variants: [inplace]

aten.diff:
  kind: composite
  summary: The n-th differences of neighbours along a dimension.
  signature: >-
    (self: Viewed[Operand], n: int = 1, dim: Axis = -1, prepend: Array = None, append: Array = None, *, out=None)
  tags: [join]
  composite: reductions.aten.diff

aten.norm:
  kind: composite
  summary: The p-norm of the elements along some dimensions.
  signature: "(self: Array, p: Any = 2, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None, out=None)"
  composite: reductions.aten.norm

aten.frobenius_norm:
  kind: composite
  summary: The 2-norm of the elements along one or two dimensions.
  signature: "(self: Array, dim: Axes, keepdim: bool = False, *, out=None)"
  composite: reductions.aten.frobenius_norm

# ---- Elementwise steps of reductions -------------------------------------------------------------------

_counts:
  kind: elementwise
  summary: Whether an element is selected and, if NaN is skipped, a number.
  signature: (x, selected, skip_nan, /)
  meta: ternary
  types: T, bool, bool -> bool
  parameters: 2
  dispatch:
    CPU:
      - {dtypes: float, formula: counts}
      - {dtypes: complex, formula: complex_counts}

_complex_product:
  kind: elementwise
  summary: x1 * x2 by the plain formula, whose flags tell a product that it has overflowed or underflowed.
  meta: binary
  dispatch:
    CPU:
      - {dtypes: complex, formula: plain_product}

_fill_skipped:
  kind: elementwise
  summary: x, or the filler where x is NaN or not selected.
  signature: (x, filler, selected, /)
  meta: ternary
  types: T, T, bool -> T
  parameters: 1
  dispatch:
    CPU:
      - {dtypes: float, formula: fill_skipped}
      - {dtypes: complex, formula: complex_fill_skipped}

_squared_distance:
  kind: elementwise
  summary: The squared distance of x from the mean, or 0 for an element that does not count.
  signature: (x, mean, selected, skip_nan, /)
  meta: ternary
  types: T, T, bool, bool -> real
  parameters: 2
  dispatch:
    CPU:
      - {dtypes: float64, formula: squared_distance}
      - {dtypes: complex128, formula: complex_squared_distance}

_magnitude_to_the:
  kind: elementwise
  summary: abs(x) ** exponent.
  signature: (x, exponent, /)
  meta: ternary
  types: T, real -> real
  promotion: safe
  errstate: derived
  cost: heavy
  dispatch:
    CPU:
      - {dtypes: float64, formula: magnitude_to_the}
      - {dtypes: complex128, formula: complex_magnitude_to_the}

_weighted_exponent:
  kind: elementwise
  summary: x, or -inf where the weight is 0.
  signature: (x, weight, /)
  meta: ternary
  types: T, T -> T
  promotion: safe
  dispatch:
    CPU:
      - {dtypes: float64, formula: weighted_exponent}

_weighted_term:
  kind: elementwise
  summary: weight * exp(x - top), either for the elements that equal top or for the others.
  signature: (x, weight, top, of_top, /)
  meta: ternary
  types: T, T, T, bool -> T
  parameters: 1
  errstate: silent
  cost: moderate
  dispatch:
    CPU:
      - {dtypes: float64, formula: weighted_term}

_softmax:
  kind: elementwise
  summary: exp(x - top) / total.
  signature: (x, top, total, /)
  meta: ternary
  types: T, T, T -> T
  errstate: silent
  cost: moderate
  dispatch:
    CPU:
      - {dtypes: [float32, float64], formula: softmax_of}

_log_softmax:
  kind: elementwise
  summary: (x - top) - log_total.
  signature: (x, top, log_total, /)
  meta: ternary
  types: T, T, T -> T
  errstate: silent
  dispatch:
    CPU:
      - {dtypes: [float32, float64], formula: log_softmax_of}

# ---- Sorting and partitioning ----------------------------------------------------------------------------

sort:
  kind: structured
  summary: A sorted copy, with NaN last. Every kind is stable.
  cost: moderate
  as_numpy: sort
  signature: "(a: Array, axis: Axis = -1, kind: str = None, order: str = None, *, stable: bool = None)"
  tags: [converts_operands]
  meta: sorting.sorting.sort_meta
  dispatch: {CPU: sorting.sorting.sort}
  fallback: numpy.sort

argsort:
  kind: structured
  summary: The indices that would sort the array. Every kind is stable.
  cost: moderate
  as_numpy: argsort
  signature: "(a: Array, axis: Axis = -1, kind: str = None, order: str = None, *, stable: bool = None)"
  variants: [method]
  meta: sorting.sorting.sort_meta
  dispatch: {CPU: sorting.sorting.argsort}
  fallback: numpy.argsort

aten.sort:
  kind: structured
  summary: The sorted values and their indices. It is always stable.
  signature: "(self: Array, dim: Axis = -1, descending: bool = False, *, stable: bool = None)"
  meta: sorting.selection.aten_sort_meta
  dispatch: {CPU: sorting.selection.pick_first}

msort:
  kind: composite
  summary: A copy sorted along the first axis.
  signature: "(x: Array, *, out=None)"
  variants: [method]
  composite: sorting.sorting.msort
  aten:
    msort: (self, *, out=None)

partition:
  kind: structured
  summary: A copy with each kth element in its sorted place, none greater before it and none less after it.
  as_numpy: never
  signature: "(a: Array, kth: Ints, axis: Axis = -1, kind: str = 'introselect', order: str = None)"
  meta: sorting.sorting.partition_meta
  dispatch: {CPU: sorting.sorting.partition}
  fallback: numpy.partition

argpartition:
  kind: structured
  summary: The indices that would partition the array.
  as_numpy: never
  signature: "(a: Array, kth: Ints, axis: Axis = -1, kind: str = 'introselect', order: str = None)"
  variants: [method]
  meta: sorting.sorting.partition_meta
  dispatch: {CPU: sorting.sorting.argpartition}
  fallback: numpy.argpartition

lexsort:
  kind: structured
  summary: The indices that sort stably by several keys, of which the last is the most significant.
  cost: heavy
  signature: "(keys: Arrays, axis: Axis = -1)"
  tags: [contraction]
  meta: sorting.lexical.lexsort_meta
  dispatch: {CPU: sorting.lexical.lexsort}
  fallback: numpy.lexsort

# ---- Order statistics ------------------------------------------------------------------------------------

topk:
  kind: structured
  summary: The k largest or smallest values along an axis, best first, and their indices.
  signature: "(x: Array, k: int, dim: Axis = None, largest: bool = True, sorted: bool = True, *, axis: Axis = None)"
  variants: [method]
  meta: sorting.selection.topk_meta
  dispatch: {CPU: sorting.selection.pick_first}
  aten:
    topk: (self, k, dim=-1, largest=True, sorted=True)

kthvalue:
  kind: structured
  summary: The k-th smallest value along an axis, counted from 1, and its index.
  signature: "(x: Array, k: int, dim: Axis = None, keepdim: bool = None, *, axis: Axis = None, keepdims: bool = None)"
  variants: [method]
  meta: sorting.selection.kthvalue_meta
  dispatch: {CPU: sorting.selection.pick_one}
  aten:
    kthvalue: (self, k, dim=-1, keepdim=False)

mode:
  kind: structured
  summary: The least of the most frequent values along an axis, and its last index.
  signature: "(x: Array, dim: Axis = None, keepdim: bool = None, *, axis: Axis = None, keepdims: bool = None)"
  variants: [method]
  meta: sorting.selection.mode_meta
  dispatch: {CPU: sorting.selection.pick_one}
  aten:
    mode: (self, dim=-1, keepdim=False)
    _mode: (self, dim=-1, keepdim=False)

_lower_median:
  kind: structured
  summary: The lower middle value along an axis, and its index.
  signature: "(x: Array, dim: Axis, keepdim: bool, skip_nan: bool)"
  meta: sorting.selection.lower_median_meta
  dispatch: {CPU: sorting.selection.pick_one}

aten.median:
  kind: composite
  summary: The lower middle value; along an axis, also its index.
  signature: "(self: Array, dim: Axis = None, keepdim: bool = False, *, out=None)"
  composite: sorting.selection.aten_median

aten.nanmedian:
  kind: composite
  summary: The lower middle value of those that are not NaN; along an axis, also its index.
  signature: "(self: Array, dim: Axis = None, keepdim: bool = False, *, out=None)"
  tags: [skips_nan]
  composite: sorting.selection.aten_median

median:
  kind: structured
  summary: The middle value, or the mean of the middle two.
  cost: moderate
  as_numpy: quantile
  signature: "(a: Array, axis: Axes = None, out=None, overwrite_input: bool = False, keepdims: bool = False)"
  tags: [converts_operands]
  variants: [method]
  meta: sorting.quantiles.median_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.median

quantile:
  kind: structured
  summary: The quantiles q, from 0 to 1.
  cost: moderate
  as_numpy: quantile
  signature: >-
    (a: Array, q: Array, axis: Axes = None, out=None, overwrite_input: bool = False, method: str = 'linear',
    keepdims: bool = False, *, weights: Array = None)
  tags: [converts_operands]
  variants: [method]
  meta: sorting.quantiles.quantile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.quantile

percentile:
  kind: structured
  summary: The percentiles q, from 0 to 100.
  cost: moderate
  as_numpy: quantile
  signature: >-
    (a: Array, q: Array, axis: Axes = None, out=None, overwrite_input: bool = False, method: str = 'linear',
    keepdims: bool = False, *, weights: Array = None)
  tags: [converts_operands]
  meta: sorting.quantiles.quantile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.percentile

aten.quantile:
  kind: composite
  summary: The quantiles q, from 0 to 1.
  signature: >-
    (self: Array, q: Array, dim: Axis = None, keepdim: bool = False, *, interpolation: str = 'linear', out=None)
  composite: sorting.quantiles.aten_quantile

nanmedian:
  kind: structured
  summary: The middle value, or the mean of the middle two, ignoring NaN.
  cost: moderate
  as_numpy: quantile
  signature: "(a: Array, axis: Axes = None, out=None, overwrite_input: bool = False, keepdims: bool = False)"
  tags: [skips_nan, converts_operands]
  variants: [method]
  meta: sorting.quantiles.median_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.nanmedian

nanquantile:
  kind: structured
  summary: The quantiles q, from 0 to 1, ignoring NaN.
  cost: moderate
  as_numpy: quantile
  signature: >-
    (a: Array, q: Array, axis: Axes = None, out=None, overwrite_input: bool = False, method: str = 'linear',
    keepdims: bool = False, *, weights: Array = None)
  tags: [skips_nan, converts_operands]
  variants: [method]
  meta: sorting.quantiles.quantile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.nanquantile

nanpercentile:
  kind: structured
  summary: The percentiles q, from 0 to 100, ignoring NaN.
  cost: moderate
  as_numpy: quantile
  signature: >-
    (a: Array, q: Array, axis: Axes = None, out=None, overwrite_input: bool = False, method: str = 'linear',
    keepdims: bool = False, *, weights: Array = None)
  tags: [skips_nan, converts_operands]
  meta: sorting.quantiles.quantile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.nanpercentile

aten.nanquantile:
  kind: composite
  summary: The quantiles q, from 0 to 1, ignoring NaN.
  signature: >-
    (self: Array, q: Array, dim: Axis = None, keepdim: bool = False, *, interpolation: str = 'linear', out=None)
  tags: [skips_nan]
  composite: sorting.quantiles.aten_quantile

# ---- Searching and counting ------------------------------------------------------------------------------

searchsorted:
  kind: structured
  summary: Where each value would go in a sorted 1-D array.
  cost: moderate
  as_numpy: search
  signature: "(a: Array, v: Array, side: str = 'left', sorter: Array = None)"
  variants: [method]
  meta: sorting.searching.searchsorted_meta
  tags: [converts_operands, lookup]
  dispatch: {CPU: sorting.searching.search}
  fallback: numpy.searchsorted

aten.searchsorted:
  kind: structured
  summary: Where each value would go in one sorted sequence, or in that of its own row.
  signature: >-
    (sorted_sequence: Array, self: Array, *, out_int32: bool = False, right: bool = False, side: str = None,
    sorter: Array = None)
  meta: sorting.searching.aten_searchsorted_meta
  dispatch: {CPU: sorting.searching.search}

bucketize:
  kind: structured
  summary: The bucket of each value. With right, a bucket includes its left boundary.
  signature: "(x: Array, boundaries: Array, *, out_int32: bool = False, right: bool = False)"
  meta: sorting.searching.bucketize_meta
  dispatch: {CPU: sorting.searching.search}
  aten:
    bucketize: (self, boundaries, *, out_int32=False, right=False)

digitize:
  kind: structured
  summary: The bin of each value. With right, a bin includes its right edge.
  cost: moderate
  as_numpy: search
  signature: "(x: Array, bins: Array, right: bool = False)"
  meta: sorting.searching.digitize_meta
  tags: [converts_operands]
  dispatch: {CPU: sorting.searching.search}
  fallback: numpy.digitize

bincount:
  kind: structured
  summary: How often each non-negative integer occurs, or the sum of its weights.
  signature: "(x: Array, /, weights: Array = None, minlength: int = 0)"
  tags: [dynamic_shape, converts_operands]
  meta: histogram.counting.bincount_meta
  dispatch: {CPU: histogram.counting.bincount}
  fallback: numpy.bincount

histogram:
  kind: structured
  summary: The count, weight or density of the values in each bin, and the edges of the bins.
  cost: moderate
  as_numpy: histogram
  signature: "(a: Array, bins: Operand = 10, range: Any = None, density: bool = None, weights: Array = None)"
  meta: histogram.counting.histogram_meta
  tags: [converts_operands]
  dispatch: {CPU: histogram.counting.histogram}
  fallback: numpy.histogram

histc:
  kind: structured
  summary: The counts in equal bins from min to max, or over the values' own range if those are equal.
  signature: "(x: Array, bins: int = 100, min: float = 0, max: float = 0)"
  variants: [method]
  meta: histogram.counting.histc_meta
  dispatch: {CPU: histogram.counting.histc}
  aten:
    histc: (self, bins=100, min=0, max=0)

interp:
  kind: structured
  summary: The piecewise linear function through the points (xp, fp), at x. xp must ascend.
  cost: heavy
  signature: "(x: Array, xp: Array, fp: Array, left: Array = None, right: Array = None, period: Any = None)"
  tags: [converts_operands]
  meta: sorting.interpolation.interp_meta
  dispatch: {CPU: sorting.interpolation.interp}
  fallback: numpy.interp

histogram2d:
  kind: composite
  summary: The count, weight or density of the points (x, y) in each bin of a grid, and the edges along x and along y.
  cost: heavy
  signature: >-
    (x: Array, y: Array, bins: Viewed[Index] = 10, range: Any = None, density: bool = None, weights: Array = None)
  tags: [converts_operands]
  composite: histogram.grids.histogram2d
  fallback: numpy.histogram2d

histogramdd:
  kind: composite
  summary: The count, weight or density of the points in each bin of a grid, and a list of the edges along each axis.
  cost: heavy
  signature: >-
    (sample: Index, bins: Viewed[Index] = 10, range: Any = None, density: bool = None, weights: Array = None)
  composite: histogram.grids.histogramdd
  fallback: numpy.histogramdd

# ---- Sets -------------------------------------------------------------------------------------------------

unique:
  kind: composite
  summary: The distinct elements, or slices along an axis, in order; and if asked, their indices and counts.
  as_numpy: unique
  signature: >-
    (ar: Array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False,
    axis: Axis = None, *, equal_nan: bool = True, sorted: bool = True)
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.unique
  fallback: numpy.unique

unique_all:
  kind: composite
  summary: The distinct elements in order, their first indices, each element's index among them, and their counts.
  as_numpy: unique_form
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_all

unique_counts:
  kind: composite
  summary: The distinct elements in order, and how often each occurs. No NaN equals another.
  as_numpy: unique_form
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_counts

unique_inverse:
  kind: composite
  summary: The distinct elements in order, and each element's index among them. No NaN equals another.
  as_numpy: unique_form
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_inverse

unique_values:
  kind: composite
  summary: The distinct elements in order. No NaN equals another.
  as_numpy: never
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_values

isin:
  kind: structured
  summary: Whether each element is among the test elements.
  cost: heavy
  as_numpy: isin
  signature: >-
    (element: Array, test_elements: Array, assume_unique: bool = False, invert: bool = False, *, kind: str = None)
  tags: [converts_operands]
  meta: sets.membership.isin_meta
  dispatch: {CPU: sets.membership.isin}
  fallback: numpy.isin

union1d:
  kind: composite
  summary: The distinct elements that are in either array, in order.
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.union1d
  fallback: numpy.union1d

intersect1d:
  kind: composite
  summary: The distinct elements that are in both arrays, in order; and if asked, their first indices in each.
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array, assume_unique: bool = False, return_indices: bool = False)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.intersect1d
  fallback: numpy.intersect1d

setdiff1d:
  kind: composite
  summary: The distinct elements of the first array that are not in the second.
  cost: moderate
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array, assume_unique: bool = False)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.setdiff1d
  fallback: numpy.setdiff1d

setxor1d:
  kind: composite
  summary: The distinct elements that are in just one of two arrays, in order.
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array, assume_unique: bool = False)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.setxor1d
  fallback: numpy.setxor1d

# ---- Moving data by index or by mask ---------------------------------------------------------------------

take:
  kind: structured
  summary: The elements at the given indices of an axis, or of the flattened array.
  signature: "(a: Array, indices: Array, axis: Axis = None, out=None, mode: str = 'raise')"
  variants: [method]
  tags: [selection, lookup]
  meta: indexing.gathers.take_meta
  dispatch: {CPU: indexing.gathers.take}
  fallback: numpy.take

aten.take:
  kind: structured
  summary: The elements at the given indices of the flattened array.
  signature: "(self: Array, index: Array)"
  meta: indexing.gathers.take_meta
  dispatch: {CPU: indexing.gathers.take}

index_select:
  kind: structured
  summary: The slices at the given indices of an axis.
  signature: "(x: Array, dim: Axis = None, index: Array = None, *, axis: Axis = None)"
  tags: [selection]
  variants: [method]
  meta: indexing.gathers.index_select_meta
  dispatch: {CPU: indexing.gathers.take}
  aten:
    index_select: (self, dim, index)

take_along_axis:
  kind: structured
  summary: From each row along an axis, the elements at that row's indices.
  as_numpy: in_c_order
  signature: "(arr: Array, indices: Array, axis: Axis = -1)"
  tags: [gather, lookup]
  meta: indexing.gathers.take_along_axis_meta
  dispatch: {CPU: indexing.gathers.take_along}
  fallback: numpy.take_along_axis

take_along_dim:
  kind: structured
  summary: Like take_along_axis, but without an axis it flattens the indices too.
  signature: "(x: Array, indices: Array, dim: Axis = None, *, axis: Axis = None)"
  tags: [gather]
  variants: [method]
  meta: indexing.gathers.take_along_dim_meta
  dispatch: {CPU: indexing.gathers.take_along}
  aten:
    take_along_dim: (self, indices, dim=None)

gather:
  kind: structured
  summary: Like take_along_axis, but the result has the shape of the index, which does not broadcast.
  signature: "(x: Array, dim: Axis = None, index: Array = None, *, sparse_grad: bool = False, axis: Axis = None)"
  tags: [gather]
  variants: [method]
  meta: indexing.gathers.gather_meta
  dispatch: {CPU: indexing.gathers.take_along}
  aten:
    gather: (self, dim, index, *, sparse_grad=False)

nonzero:
  kind: structured
  summary: The indices of the elements that are not zero, as an array per axis.
  as_numpy: nonzero
  signature: "(a: Array)"
  variants: [method]
  tags: [dynamic_shape]
  meta: indexing.masks.nonzero_meta
  dispatch: {CPU: indexing.masks.select}
  fallback: numpy.nonzero

flatnonzero:
  kind: structured
  summary: The indices in the flattened array of the elements that are not zero.
  signature: "(a: Array)"
  tags: [dynamic_shape, exact]
  meta: indexing.masks.nonzero_meta
  dispatch: {CPU: indexing.masks.select}
  fallback: numpy.flatnonzero

argwhere:
  kind: structured
  summary: The indices of the elements that are not zero, as a row per element.
  signature: "(a: Array)"
  tags: [dynamic_shape, exact]
  meta: indexing.masks.argwhere_meta
  dispatch: {CPU: indexing.masks.select}
  fallback: numpy.argwhere

aten.nonzero:
  kind: structured
  summary: The indices of the elements that are not zero, as a row per element.
  signature: "(self: Array)"
  tags: [dynamic_shape]
  meta: indexing.masks.argwhere_meta
  dispatch: {CPU: indexing.masks.select}

masked_select:
  kind: structured
  summary: The elements where the mask is true, in C order. The two arrays broadcast.
  signature: "(x: Array, mask: Array)"
  tags: [dynamic_shape]
  variants: [method]
  meta: indexing.masks.masked_select_meta
  dispatch: {CPU: indexing.masks.select}
  aten:
    masked_select: (self, mask)

compress:
  kind: structured
  summary: The slices along an axis, or the elements of the flattened array, where a 1-D condition holds.
  cost: heavy
  size: operands
  signature: "(condition: Array, a: Array, axis: Axis = None, out=None)"
  tags: [dynamic_shape]
  meta: indexing.masks.compress_meta
  dispatch: {CPU: indexing.masks.compress}
  fallback: numpy.compress

extract:
  kind: composite
  summary: The elements of the flattened array where the flattened condition holds.
  cost: heavy
  size: operands
  signature: "(condition: Array, arr: Array)"
  tags: [dynamic_shape]
  composite: indexing.masks.extract
  fallback: numpy.extract

putmask:
  kind: composite
  summary: Sets a.flat[n] = values.flat[n % values.size] wherever mask.flat[n] holds.
  cost: heavy
  size: operands
  signature: "(a: Written[Array], /, mask: Array, values: Array)"
  composite: indexing.choices.putmask
  fallback: numpy.putmask

put_along_axis:
  kind: composite
  summary: Writes values at the indices that each line along an axis has. Of repeated indices, the last wins.
  size: operands
  signature: "(arr: Written[Array], indices: Array, values: Array, axis: Axis)"
  tags: [exact]
  composite: indexing.choices.put_along_axis
  fallback: numpy.put_along_axis

_getitem:
  kind: composite
  summary: a[index], for an index with a mask or an array of integers in it.
  signature: "(a: Array, index: Index)"
  tags: [dynamic_shape]
  composite: indexing.advanced.getitem

_setitem:
  kind: composite
  summary: Does a[index] = value, for an index with a mask or an array of integers in it.
  signature: "(a: Written[Array], index: Index, value: Array)"
  composite: indexing.advanced.setitem

# ---- Joining arrays, and parts of one --------------------------------------------------------------------

_join:
  kind: structured
  summary: What concatenate and the stack family come down to.
  signature: "(op: str, pieces: Arrays, axis: Axis, dtype: DType, casting: str)"
  meta: shape.joining.join_meta
  dispatch: {CPU: shape.joining.join}

concatenate:
  kind: composite
  summary: The arrays joined along an axis that they have.
  signature: "(arrays: Arrays, /, axis: Axis = 0, out=None, *, dtype: DType = None, casting: str = 'same_kind')"
  tags: [join]
  composite: shape.joining.concatenate
  aliases: [concat]
  fallback: numpy.concatenate

stack:
  kind: composite
  summary: The arrays joined along a new axis.
  signature: "(arrays: Arrays, axis: Axis = 0, out=None, *, dtype: DType = None, casting: str = 'same_kind')"
  tags: [new_axis, exact]
  composite: shape.joining.stack
  fallback: numpy.stack

hstack:
  kind: composite
  summary: The arrays joined along the second axis, or along the only one.
  signature: "(tup: Arrays, *, dtype: DType = None, casting: str = 'same_kind')"
  tags: [exact]
  composite: shape.joining.stack
  fallback: numpy.hstack

vstack:
  kind: composite
  summary: The arrays joined along the first axis, with vectors as rows.
  signature: "(tup: Arrays, *, dtype: DType = None, casting: str = 'same_kind')"
  tags: [exact]
  composite: shape.joining.stack
  fallback: numpy.vstack

dstack:
  kind: composite
  summary: The arrays joined along the third axis.
  signature: "(tup: Arrays)"
  tags: [exact]
  composite: shape.joining.stack
  fallback: numpy.dstack

column_stack:
  kind: composite
  summary: The arrays joined along the second axis, with vectors as columns.
  signature: "(tup: Arrays)"
  tags: [exact]
  composite: shape.joining.stack
  fallback: numpy.column_stack

aten.cat:
  kind: composite
  summary: The arrays joined along an axis that they have.
  signature: "(tensors: Arrays, dim: Axis = 0, *, out=None)"
  tags: [join]
  composite: shape.joining.aten_cat
  aliases: [aten._cat]

aten.stack:
  kind: composite
  summary: The arrays joined along a new axis.
  signature: "(tensors: Arrays, dim: Axis = 0, *, out=None)"
  tags: [new_axis]
  composite: shape.joining.aten_stack
  aliases: [aten._stack]

aten.hstack:
  kind: composite
  summary: The arrays joined along the second axis, or along the only one.
  signature: "(tensors: Arrays, *, out=None)"
  composite: shape.joining.aten_stack

aten.vstack:
  kind: composite
  summary: The arrays joined along the first axis, with vectors as rows.
  signature: "(tensors: Arrays, *, out=None)"
  composite: shape.joining.aten_stack
  aliases: [aten.row_stack]

aten.dstack:
  kind: composite
  summary: The arrays joined along the third axis.
  signature: "(tensors: Arrays, *, out=None)"
  composite: shape.joining.aten_stack

aten.column_stack:
  kind: composite
  summary: The arrays joined along the second axis, with vectors as columns.
  signature: "(tensors: Arrays, *, out=None)"
  composite: shape.joining.aten_stack

tril:
  kind: structured
  summary: A copy with zeros above the k-th diagonal of the last two axes.
  as_numpy: in_c_order
  signature: "(m: Array, k: int = 0)"
  variants: [method]
  meta: shape.parts.triangle_meta
  dispatch: {CPU: shape.parts.triangle}
  fallback: numpy.tril

triu:
  kind: structured
  summary: A copy with zeros below the k-th diagonal of the last two axes.
  as_numpy: in_c_order
  signature: "(m: Array, k: int = 0)"
  variants: [method]
  meta: shape.parts.triangle_meta
  dispatch: {CPU: shape.parts.triangle}
  fallback: numpy.triu

aten.tril:
  kind: structured
  summary: A copy with zeros above a diagonal of the last two axes.
  signature: "(self: Array, diagonal: int = 0)"
  meta: shape.parts.triangle_meta
  dispatch: {CPU: shape.parts.triangle}
  variants: [inplace]

aten.triu:
  kind: structured
  summary: A copy with zeros below a diagonal of the last two axes.
  signature: "(self: Array, diagonal: int = 0)"
  meta: shape.parts.triangle_meta
  dispatch: {CPU: shape.parts.triangle}
  variants: [inplace]

diag:
  kind: composite
  summary: A read-only view of the k-th diagonal of a matrix, or a matrix with a vector on it.
  signature: "(v: Viewed[Array], k: int = 0)"
  tags: [exact]
  composite: shape.parts.diag
  fallback: numpy.diag

_diag:
  kind: structured
  summary: A copy of a diagonal of a matrix, or a matrix with a vector on it.
  signature: "(v: Array, diagonal: int = 0)"
  meta: shape.parts.diag_meta
  dispatch: {CPU: shape.parts.fill_diag}
  aten:
    diag: (self, diagonal=0)

narrow_copy:
  kind: structured
  summary: A copy of length elements of an axis, from start on.
  signature: "(x: Array, dim: Axis = None, start: int = None, length: int = None, *, axis: Axis = None)"
  tags: [selection]
  variants: [method]
  meta: shape.parts.narrow_copy_meta
  dispatch: {CPU: shape.arrays.copy}
  aten:
    narrow_copy: (self, dim, start, length)

# ---- Whole copies and fills -------------------------------------------------------------------------------

copy:
  kind: composite
  summary: A copy of the array, by default in the same order in memory.
  size: copied
  signature: "(a: Array, order: str = 'K', subok: bool = False)"
  composite: shape.copies.copy
  fallback: numpy.copy

ascontiguousarray:
  kind: composite
  summary: The array in C order and with one dimension at least, as a copy only if need be.
  size: in_c_order
  signature: "(a: Viewed[Array], dtype: DType = None, *, like: Array = None)"
  composite: shape.copies.as_contiguous
  fallback: numpy.ascontiguousarray

asfortranarray:
  kind: composite
  summary: The array in Fortran order and with one dimension at least, as a copy only if need be.
  size: in_fortran_order
  signature: "(a: Viewed[Array], dtype: DType = None, *, like: Array = None)"
  composite: shape.copies.as_contiguous
  fallback: numpy.asfortranarray

roll:
  kind: composite
  summary: A copy whose elements are shifted round along some axes, or along the flattened array.
  size: operands
  signature: "(a: Array, shift: Ints, axis: Axes = None)"
  tags: [exact]
  composite: shape.copies.roll
  fallback: numpy.roll

tile:
  kind: composite
  summary: The whole array repeated along each axis.
  size: repeated
  signature: "(A: Array, reps: Ints)"
  tags: [exact]
  composite: shape.copies.tile
  fallback: numpy.tile

repeat:
  kind: composite
  summary: Each slice along an axis, or each element of the flattened array, repeated in place.
  cost: heavy
  size: repeated
  signature: "(a: Array, repeats: Operand, axis: Axis = None)"
  variants: [method]
  composite: shape.repeating.repeat
  fallback: numpy.repeat

pad:
  kind: composite
  summary: A copy with a border along each axis, which the mode fills.
  size: operands
  signature: "(array: Array, pad_width: Any, mode: str = 'constant', *, constant_values: Any = ...,
    reflect_type: str = ..., stat_length: Any = ..., end_values: Any = ..., **kwargs)"
  tags: [exact]
  composite: shape.padding.pad
  fallback: numpy.pad

full:
  kind: composite
  summary: A new array that is filled with fill_value.
  size: filled
  signature: "(shape: Ints, fill_value: Array, dtype: DType = None, order: str = 'C', *, device: str = None,
    like: Array = None)"
  composite: shape.filling.full
  fallback: numpy.full

ones:
  kind: composite
  summary: A new array of ones.
  size: filled
  signature: "(shape: Ints, dtype: DType = None, order: str = 'C', *, device: str = None, like: Array = None)"
  composite: shape.filling.ones
  fallback: numpy.ones

full_like:
  kind: composite
  summary: A new array with the shape, dtype and order of a, which is filled with fill_value.
  size: operands
  signature: "(a: Array, fill_value: Array, dtype: DType = None, order: str = 'K', subok: bool = True,
    shape: Ints = None, *, device: str = None)"
  tags: [exact]
  composite: shape.filling.full_like
  fallback: numpy.full_like

ones_like:
  kind: composite
  summary: A new array of ones with the shape, dtype and order of a.
  size: operands
  signature: "(a: Array, dtype: DType = None, order: str = 'K', subok: bool = True, shape: Ints = None,
    *, device: str = None)"
  tags: [exact]
  composite: shape.filling.ones_like
  fallback: numpy.ones_like

arange:
  kind: composite
  summary: The numbers from start, or from 0, up to stop and without it, a step apart.
  cost: heavy
  size: counted
  signature: "(start_or_stop: Scalar = ..., /, stop: Scalar = None, step: Scalar = 1, dtype: DType = None, *,
    start: Scalar = ..., device: str = None, like: Array = None)"
  composite: shape.ramps.arange
  fallback: numpy.arange

linspace:
  kind: composite
  summary: num evenly spaced numbers from start to stop.
  size: spaced
  signature: "(start: Array, stop: Array, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DType = None, axis: Axis = 0, *, device: str = None)"
  tags: [exact]
  composite: shape.ramps.linspace
  fallback: numpy.linspace

# ---- Matrix products -----------------------------------------------------------------------------------

matmul:
  kind: structured
  summary: The matrix product, broadcast over the leading axes.
  cost: moderate
  signature: >-
    (x1: Array, x2: Array, /, out=None, *, axes: Any = None, axis: Axis = None, keepdims: bool = False,
    casting: str = 'same_kind', order: str = 'K', dtype: DType = None, subok: bool = True, signature: Any = None,
    sig: Any = None)
  tags: [contraction]
  variants: [method]
  meta: linalg.products.gufunc_meta
  fallback: numpy.matmul
  dispatch: {CPU: linalg.products.product}

linalg.matmul:
  kind: structured
  summary: The matrix product, broadcast over the leading axes.
  cost: moderate
  signature: "(x1: Array, x2: Array, /, *, out=None)"
  meta: linalg.products.gufunc_meta
  fallback: numpy.matmul
  dispatch: {CPU: linalg.products.product}

aten.matmul:
  kind: structured
  summary: The matrix product, broadcast over the leading axes.
  signature: "(self: Array, other: Array)"
  meta: linalg.products.matmul_meta
  dispatch: {CPU: linalg.products.product}

mm:
  kind: structured
  summary: The product of two matrices.
  signature: "(input: Array, mat2: Array)"
  variants: [method]
  meta: linalg.products.fixed_rank_meta
  aten:
    mm: (self, mat2)
  dispatch: {CPU: linalg.products.product}

mv:
  kind: structured
  summary: The product of a matrix and a vector.
  signature: "(input: Array, vec: Array)"
  variants: [method]
  meta: linalg.products.fixed_rank_meta
  aten:
    mv: (self, vec)
  dispatch: {CPU: linalg.products.product}

bmm:
  kind: structured
  summary: The products of two batches of matrices.
  signature: "(input: Array, mat2: Array)"
  variants: [method]
  meta: linalg.products.fixed_rank_meta
  aten:
    bmm: (self, mat2)
  dispatch: {CPU: linalg.products.product}

aten._bmm:
  kind: structured
  summary: bmm, which is always deterministic.
  signature: "(self: Array, mat2: Array, *, deterministic: bool = False)"
  meta: linalg.products.fixed_rank_meta
  dispatch: {CPU: linalg.products.product}

addmm:
  kind: structured
  summary: beta * input + alpha * (mat1 @ mat2). If beta is 0, input is not read.
  signature: "(input: Array, mat1: Array, mat2: Array, *, beta: Scalar = 1, alpha: Scalar = 1)"
  meta: linalg.products.product_sum_meta
  variants: [inplace, method]
  aten:
    addmm: (self, mat1, mat2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product}

addmv:
  kind: structured
  summary: beta * input + alpha * (mat @ vec). If beta is 0, input is not read.
  signature: "(input: Array, mat: Array, vec: Array, *, beta: Scalar = 1, alpha: Scalar = 1)"
  meta: linalg.products.product_sum_meta
  variants: [inplace, method]
  aten:
    addmv: (self, mat, vec, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product}

addr:
  kind: structured
  summary: beta * input + alpha * outer(vec1, vec2). If beta is 0, input is not read.
  signature: "(input: Array, vec1: Array, vec2: Array, *, beta: Scalar = 1, alpha: Scalar = 1)"
  meta: linalg.products.product_sum_meta
  variants: [inplace, method]
  aten:
    addr: (self, vec1, vec2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product}

baddbmm:
  kind: structured
  summary: beta * input + alpha * (batch1 @ batch2). If beta is 0, input is not read.
  signature: "(input: Array, batch1: Array, batch2: Array, *, beta: Scalar = 1, alpha: Scalar = 1)"
  meta: linalg.products.product_sum_meta
  variants: [inplace, method]
  aten:
    baddbmm: (self, batch1, batch2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product}

addbmm:
  kind: structured
  summary: beta * input + alpha * (batch1 @ batch2).sum(0). If beta is 0, input is not read.
  signature: "(input: Array, batch1: Array, batch2: Array, *, beta: Scalar = 1, alpha: Scalar = 1)"
  meta: linalg.products.product_sum_meta
  variants: [inplace, method]
  aten:
    addbmm: (self, batch1, batch2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product}

dot:
  kind: structured
  summary: The sum of products over the last axis of a and the second last, or only, axis of b.
  cost: moderate
  as_numpy: dot
  signature: "(a: Array, b: Array, out=None)"
  variants: [method]
  meta: linalg.tensors.dot_meta
  fallback: numpy.dot
  dispatch: {CPU: linalg.tensors.contract}

aten.dot:
  kind: structured
  summary: The sum of products of two vectors.
  signature: "(self: Array, tensor: Array)"
  meta: linalg.products.fixed_rank_meta
  dispatch: {CPU: linalg.products.product}

inner:
  kind: structured
  summary: The sum of products over the last axes.
  cost: moderate
  signature: "(a: Array, b: Array, /, *, out=None)"
  meta: linalg.tensors.dot_meta
  fallback: numpy.inner
  dispatch: {CPU: linalg.tensors.contract}

aten.inner:
  kind: structured
  summary: The sum of products over the last axes.
  signature: "(self: Array, other: Array)"
  meta: linalg.tensors.dot_meta
  dispatch: {CPU: linalg.tensors.contract}

vdot:
  kind: structured
  summary: The sum of conj(a) * b, both flattened.
  cost: moderate
  signature: "(a: Array, b: Array, /, *, out=None)"
  meta: linalg.tensors.vdot_meta
  fallback: numpy.vdot
  dispatch: {CPU: linalg.tensors.conjugate_dot}

aten.vdot:
  kind: structured
  summary: The sum of conj(self) * other, for two vectors.
  signature: "(self: Array, other: Array)"
  meta: linalg.tensors.aten_vdot_meta
  dispatch: {CPU: linalg.tensors.conjugate_dot}

tensordot:
  kind: structured
  summary: The sum of products over pairs of axes.
  cost: heavy
  signature: "(a: Array, b: Array, axes: Any = 2)"
  tags: [contraction]
  meta: linalg.tensors.tensordot_meta
  fallback: numpy.tensordot
  dispatch: {CPU: linalg.tensors.contract}

linalg.tensordot:
  kind: structured
  summary: The sum of products over pairs of axes.
  cost: heavy
  signature: "(x1: Array, x2: Array, /, *, axes: Any = 2)"
  tags: [contraction]
  meta: linalg.tensors.tensordot_meta
  fallback: numpy.linalg.tensordot
  dispatch: {CPU: linalg.tensors.contract}

aten.tensordot:
  kind: structured
  summary: The sum of products over pairs of axes.
  signature: "(self: Array, other: Array, dims_self: Axes, dims_other: Axes)"
  tags: [contraction]
  meta: linalg.tensors.aten_tensordot_meta
  dispatch: {CPU: linalg.tensors.contract}

aten._compute_linear_combination:
  kind: structured
  summary: For each row of coefficients, the sum of input[j] times its entry j.
  signature: "(input: Array, coefficients: Array)"
  meta: linalg.tensors.linear_combination_meta
  dispatch: {CPU: linalg.tensors.contract}

linalg.multi_dot:
  kind: composite
  summary: The product of a chain of matrices, in the order that takes the least work.
  cost: heavy
  signature: "(arrays: Arrays, *, out=None)"
  composite: linalg.tensors.multi_dot
  fallback: numpy.linalg.multi_dot

outer:
  kind: structured
  summary: The products of each element of a with each of b.
  signature: "(a: Array, b: Array, out=None)"
  tags: [exact]
  meta: linalg.tensors.outer_meta
  fallback: numpy.outer
  dispatch: {CPU: linalg.tensors.outer}

linalg.outer:
  kind: structured
  summary: The outer product of two vectors.
  cost: heavy
  signature: "(x1: Array, x2: Array, /)"
  meta: linalg.tensors.vector_outer_meta
  fallback: numpy.linalg.outer
  dispatch: {CPU: linalg.tensors.outer}

ger:
  kind: structured
  summary: The outer product of two vectors.
  signature: "(input: Array, vec2: Array)"
  variants: [method]
  meta: linalg.tensors.vector_outer_meta
  aten:
    ger: (self, vec2)
    outer: (self, vec2)
  dispatch: {CPU: linalg.tensors.outer}

kron:
  kind: structured
  summary: The Kronecker product.
  signature: "(a: Array, b: Array)"
  tags: [exact]
  meta: linalg.tensors.kron_meta
  fallback: numpy.kron
  dispatch: {CPU: linalg.tensors.kron}

aten.kron:
  kind: structured
  summary: The Kronecker product.
  signature: "(self: Array, other: Array)"
  meta: linalg.tensors.kron_meta
  dispatch: {CPU: linalg.tensors.kron}

cross:
  kind: structured
  summary: The cross product of vectors along an axis.
  cost: moderate
  signature: "(a: Array, b: Array, axisa: Axis = -1, axisb: Axis = -1, axisc: Axis = -1, axis: Axis = None)"
  meta: linalg.tensors.cross_meta
  fallback: numpy.cross
  dispatch: {CPU: linalg.tensors.cross}

linalg.cross:
  kind: structured
  summary: The cross product of vectors along an axis.
  cost: heavy
  signature: "(x1: Array, x2: Array, /, *, axis: Axis = -1)"
  meta: linalg.tensors.linalg_cross_meta
  fallback: numpy.linalg.cross
  dispatch: {CPU: linalg.tensors.cross}

aten.cross:
  kind: structured
  summary: The cross product along a dimension, by default the first of length 3.
  signature: "(self: Array, other: Array, dim: Axis = None)"
  meta: linalg.tensors.aten_cross_meta
  dispatch: {CPU: linalg.tensors.cross}

aten.hspmm:
  kind: composite
  summary: The product of a scipy.sparse matrix and a dense one, as a CSR array or in a dense out.
  signature: "(mat1: Operand, mat2: Operand, *, out=None)"
  composite: linalg.sparse.hspmm

aten.sspaddmm:
  kind: composite
  summary: beta * self + alpha * hspmm(mat1, mat2), where self is sparse too.
  signature: "(self: Operand, mat1: Operand, mat2: Operand, *, beta: Scalar = 1, alpha: Scalar = 1, out=None)"
  composite: linalg.sparse.sspaddmm

_sparse_product:
  kind: structured
  summary: sspaddmm with a dense result.
  signature: "(addend: Array, a: Array, b: Array, beta: Scalar, alpha: Scalar, dtype: DType, /)"
  meta: linalg.sparse.dense_meta
  dispatch: {CPU: linalg.sparse.dense}

# ---- Contractions --------------------------------------------------------------------------------------

einsum:
  kind: composite
  summary: The sum of products that the subscripts describe, or a view if they only rearrange one array.
  as_numpy: einsum
  signature: >-
    (*operands: Viewed[Terms], out=None, optimize: Any = False, dtype: DType = None, order: str = 'K',
    casting: str = 'safe')
  composite: linalg.einsum.einsum
  fallback: numpy.einsum

vecdot:
  kind: structured
  summary: The dot products of vectors along an axis, with x1 conjugated, broadcast over the other axes.
  as_numpy_complex: with_finite_results
  signature: &vector_product >-
    (x1: Array, x2: Array, /, out=None, *, axes: Any = None, axis: Axis = None, keepdims: bool = False,
    casting: str = 'same_kind', order: str = 'K', dtype: DType = None, subok: bool = True, signature: Any = None,
    sig: Any = None)
  tags: [contraction]
  meta: linalg.vectors.gufunc_meta
  fallback: numpy.vecdot
  dispatch: {CPU: linalg.vectors.product}

_conjugate_product:
  kind: elementwise
  summary: conj(x1) * x2.
  meta: binary
  dispatch:
    CPU:
      - {dtypes: complex, formula: conjugate_product, errstate: derived}

linalg.vecdot:
  kind: structured
  summary: The dot products of vectors along an axis, with x1 conjugated, broadcast over the other axes.
  as_numpy_complex: with_finite_results
  signature: "(x1: Array, x2: Array, /, *, axis: Axis = -1)"
  tags: [contraction]
  meta: linalg.vectors.vecdot_meta
  fallback: numpy.linalg.vecdot
  dispatch: {CPU: linalg.vectors.product}

matvec:
  kind: structured
  summary: The products of matrices and vectors, broadcast over the leading axes.
  as_numpy_complex: with_finite_results
  signature: *vector_product
  tags: [contraction]
  meta: linalg.vectors.gufunc_meta
  fallback: numpy.matvec
  dispatch: {CPU: linalg.vectors.product}

vecmat:
  kind: structured
  summary: The products of conjugated vectors and matrices, broadcast over the leading axes.
  as_numpy_complex: with_finite_results
  signature: *vector_product
  tags: [contraction]
  meta: linalg.vectors.gufunc_meta
  fallback: numpy.vecmat
  dispatch: {CPU: linalg.vectors.product}

trace:
  kind: composite
  summary: The sums along diagonals.
  as_numpy: trace
  signature: "(a: Array, offset: int = 0, axis1: Axis = 0, axis2: Axis = 1, dtype: DType = None, out=None)"
  tags: [contraction]
  variants: [method]
  composite: linalg.diagonals.trace
  fallback: numpy.trace

linalg.trace:
  kind: composite
  summary: The sums along diagonals of the last two axes.
  as_numpy: trace
  signature: "(x: Array, /, *, offset: int = 0, dtype: DType = None, out=None)"
  composite: linalg.diagonals.matrix_trace
  fallback: numpy.linalg.trace

# ---- Linear algebra ------------------------------------------------------------------------------------

linalg.solve:
  kind: structured
  summary: The x with a @ x = b.
  cost: heavy
  signature: "(a: Array, b: Array)"
  meta: linalg.systems.solve_meta
  fallback: numpy.linalg.solve
  dispatch: {CPU: linalg.systems.solve}

aten.linalg_solve:
  kind: structured
  summary: The X with A @ X = B, or with X @ A = B.
  signature: "(A: Array, B: Array, *, left: bool = True)"
  meta: linalg.systems.aten_solve_meta
  dispatch: {CPU: linalg.systems.solve}

aten.solve:
  kind: structured
  summary: The X with A @ X = self, and the LU factors of A.
  signature: "(self: Array, A: Array)"
  meta: linalg.systems.solve_with_factors_meta
  dispatch: {CPU: linalg.factoring.solve}

linalg.inv:
  kind: structured
  summary: The inverse.
  cost: heavy
  signature: "(a: Array)"
  meta: linalg.systems.inv_meta
  aten:
    linalg_inv: (A)
    inverse: (self)
  fallback: numpy.linalg.inv
  dispatch: {CPU: linalg.factoring.solve}

linalg.det:
  kind: structured
  summary: The determinant.
  cost: heavy
  as_numpy: of_finite_matrices
  signature: "(a: Array)"
  meta: linalg.systems.det_meta
  fallback: numpy.linalg.det
  dispatch: {CPU: linalg.factoring.determinants}

linalg.slogdet:
  kind: structured
  summary: The sign of the determinant, and the logarithm of its magnitude.
  cost: heavy
  as_numpy: of_finite_matrices
  signature: "(a: Array)"
  meta: linalg.systems.det_meta
  aten:
    linalg_slogdet: (A)
  fallback: numpy.linalg.slogdet
  dispatch: {CPU: linalg.factoring.determinants}

linalg.cholesky:
  kind: structured
  summary: The lower L with L L^H = a, or the upper U with U^H U = a. Only that triangle of a is read.
  cost: heavy
  signature: "(a: Array, /, *, upper: bool = False)"
  meta: linalg.systems.cholesky_meta
  aten:
    linalg_cholesky: (self, *, upper=False)
    cholesky: (self, upper=False)
  fallback: numpy.linalg.cholesky
  dispatch: {CPU: linalg.factoring.cholesky}

aten.cholesky_solve:
  kind: structured
  summary: The X with A @ X = self, where input2 is the Cholesky factor of A.
  signature: "(self: Array, input2: Array, upper: bool = False)"
  meta: linalg.systems.cholesky_solve_meta
  dispatch: {CPU: linalg.factoring.substitute}

aten.cholesky_inverse:
  kind: structured
  summary: The inverse of the matrix that has this Cholesky factor.
  signature: "(self: Array, upper: bool = False)"
  meta: linalg.systems.cholesky_inverse_meta
  dispatch: {CPU: linalg.systems.cholesky_inverse}

aten.triangular_solve:
  kind: structured
  summary: The X with A @ X = self, for one triangle of A, and a copy of A.
  signature: "(self: Array, A: Array, upper: bool = True, transpose: bool = False, unitriangular: bool = False)"
  meta: linalg.systems.triangular_solve_meta
  dispatch: {CPU: linalg.systems.triangular_solve}

aten.lu_solve:
  kind: structured
  summary: The X with A @ X = self, from the LU factors of A and its pivots, which count from 1.
  signature: "(self: Array, LU_data: Array, LU_pivots: Array)"
  meta: linalg.systems.lu_solve_meta
  dispatch: {CPU: linalg.systems.lu_solve}

linalg.tensorinv:
  kind: structured
  summary: The inverse under tensordot over `ind` axes.
  cost: heavy
  signature: "(a: Array, ind: int = 2)"
  meta: linalg.systems.tensorinv_meta
  aten:
    linalg_tensorinv: (self, ind=2)
  fallback: numpy.linalg.tensorinv
  dispatch: {CPU: linalg.systems.solve_flattened}

linalg.tensorsolve:
  kind: structured
  summary: The x whose tensordot with the first argument, over all axes of x, is the second.
  cost: heavy
  signature: "(a: Array, b: Array, axes: Axes = None)"
  tags: [contraction]
  meta: linalg.systems.tensorsolve_meta
  fallback: numpy.linalg.tensorsolve
  dispatch: {CPU: linalg.systems.solve_flattened}

aten.linalg_tensorsolve:
  kind: structured
  summary: The x whose tensordot with the first argument, over all axes of x, is the second.
  signature: "(self: Array, other: Array, dims: Axes = None)"
  tags: [contraction]
  meta: linalg.systems.tensorsolve_meta
  dispatch: {CPU: linalg.systems.solve_flattened}

linalg.qr:
  kind: structured
  summary: An orthonormal Q and an upper triangular R whose product is the matrix.
  as_numpy: in_c_order
  cost: heavy
  signature: "(a: Array, mode: str = 'reduced')"
  meta: linalg.orthogonal.qr_meta
  fallback: numpy.linalg.qr
  dispatch: {CPU: linalg.orthogonal.qr}

aten.linalg_qr:
  kind: structured
  summary: An orthonormal Q and an upper triangular R whose product is the matrix.
  signature: "(A: Array, mode: str = 'reduced')"
  meta: linalg.orthogonal.qr_meta
  dispatch: {CPU: linalg.orthogonal.qr}

aten.qr:
  kind: structured
  summary: Q and R, reduced unless `some` is false.
  signature: "(self: Array, some: bool = True)"
  meta: linalg.orthogonal.aten_qr_meta
  dispatch: {CPU: linalg.orthogonal.qr}

aten.geqrf:
  kind: structured
  summary: R with the Householder reflectors of Q below it, and their factors tau.
  signature: "(self: Array)"
  meta: linalg.orthogonal.geqrf_meta
  dispatch: {CPU: linalg.orthogonal.geqrf}

aten.linalg_householder_product:
  kind: structured
  summary: The first columns of Q, from the results of geqrf.
  signature: "(input: Array, tau: Array)"
  meta: linalg.orthogonal.householder_product_meta
  dispatch: {CPU: linalg.orthogonal.householder_product}

aten.orgqr:
  kind: structured
  summary: The first columns of Q, from the results of geqrf.
  signature: "(self: Array, input2: Array)"
  meta: linalg.orthogonal.householder_product_meta
  dispatch: {CPU: linalg.orthogonal.householder_product}

aten.ormqr:
  kind: structured
  summary: input3 multiplied by Q or Q^H, from the results of geqrf.
  signature: "(self: Array, input2: Array, input3: Array, left: bool = True, transpose: bool = False)"
  meta: linalg.orthogonal.ormqr_meta
  dispatch: {CPU: linalg.orthogonal.ormqr}

linalg.lstsq:
  kind: structured
  summary: The shortest x that minimises |b - a @ x|, the squared residuals, and the rank and singular values of a.
  cost: heavy
  signature: "(a: Array, b: Array, rcond: float = None)"
  meta: linalg.orthogonal.lstsq_meta
  fallback: numpy.linalg.lstsq
  dispatch: {CPU: linalg.orthogonal.lstsq}

aten.lstsq:
  kind: structured
  summary: The least-squares or least-norm X for an A of full rank, above its residuals; and the factors of A.
  signature: "(self: Array, A: Array)"
  meta: linalg.orthogonal.aten_lstsq_meta
  dispatch: {CPU: linalg.orthogonal.aten_lstsq}

linalg.eigh:
  kind: structured
  summary: The ascending eigenvalues and the eigenvectors of a Hermitian matrix, from one triangle.
  cost: heavy
  as_numpy: eigh
  signature: "(a: Array, UPLO: str = 'L')"
  meta: linalg.spectra.eigh_meta
  aten:
    linalg_eigh: (self, UPLO='L')
  fallback: numpy.linalg.eigh
  dispatch: {CPU: linalg.spectra.eigh}

linalg.eigvalsh:
  kind: structured
  summary: The ascending eigenvalues of a Hermitian matrix, from one triangle.
  cost: heavy
  as_numpy: of_finite_matrices
  signature: "(a: Array, UPLO: str = 'L')"
  meta: linalg.spectra.eigh_meta
  fallback: numpy.linalg.eigvalsh
  dispatch: {CPU: linalg.spectra.eigh}

aten.symeig:
  kind: structured
  summary: The eigenvalues of a Hermitian matrix, and its eigenvectors or an empty array.
  signature: "(self: Array, eigenvectors: bool = False, upper: bool = True)"
  meta: linalg.spectra.symeig_meta
  dispatch: {CPU: linalg.spectra.eigh}

linalg.eig:
  kind: structured
  summary: The eigenvalues and the right eigenvectors.
  cost: heavy
  signature: "(a: Array)"
  meta: linalg.spectra.eig_meta
  fallback: numpy.linalg.eig
  dispatch: {CPU: linalg.spectra.eig}

linalg.eigvals:
  kind: structured
  summary: The eigenvalues.
  cost: heavy
  signature: "(a: Array)"
  meta: linalg.spectra.eig_meta
  fallback: numpy.linalg.eigvals
  dispatch: {CPU: linalg.spectra.eig}

aten.eig:
  kind: structured
  summary: The eigenvalues and, if asked for, eigenvectors. Those of a real matrix are split into real parts.
  signature: "(self: Array, eigenvectors: bool = False)"
  meta: linalg.spectra.aten_eig_meta
  dispatch: {CPU: linalg.spectra.eig}

linalg.svd:
  kind: structured
  summary: U, the descending singular values S and Vh, where U @ diag(S) @ Vh is the matrix.
  cost: heavy
  signature: "(a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False)"
  meta: linalg.spectra.svd_meta
  fallback: numpy.linalg.svd
  dispatch: {CPU: linalg.spectra.svd}

aten.linalg_svd:
  kind: structured
  summary: U, the descending singular values S and Vh, where U @ diag(S) @ Vh is the matrix.
  signature: "(A: Array, full_matrices: bool = True, *, driver: str = None)"
  meta: linalg.spectra.linalg_svd_meta
  dispatch: {CPU: linalg.spectra.svd}

linalg.svdvals:
  kind: structured
  summary: The descending singular values.
  cost: heavy
  signature: "(x: Array, /)"
  meta: linalg.spectra.svd_meta
  fallback: numpy.linalg.svdvals
  dispatch: {CPU: linalg.spectra.svd}

aten.svd:
  kind: structured
  summary: U, S and V, reduced unless `some` is false. Without compute_uv, U and V are zeros.
  signature: "(self: Array, some: bool = True, compute_uv: bool = True)"
  meta: linalg.spectra.aten_svd_meta
  dispatch: {CPU: linalg.spectra.aten_svd}

linalg.pinv:
  kind: structured
  summary: The pseudo-inverse. Singular values up to rcond or rtol times the largest count as 0.
  cost: heavy
  as_numpy: of_finite_matrices
  signature: "(a: Array, rcond: Array = None, hermitian: bool = False, *, rtol: Operand = 1e-15)"
  meta: linalg.derived.pinv_meta
  aten:
    linalg_pinv: (self, rcond=None, hermitian=False)
  fallback: numpy.linalg.pinv
  dispatch: {CPU: linalg.derived.pinv}

linalg.matrix_rank:
  kind: structured
  summary: The number of singular values above tol, or above rtol times the largest.
  cost: heavy
  signature: "(A: Array, tol: Array = None, hermitian: bool = False, *, rtol: Array = None)"
  meta: linalg.derived.matrix_rank_meta
  aten:
    linalg_matrix_rank: (self, tol=None, hermitian=False)
  fallback: numpy.linalg.matrix_rank
  dispatch: {CPU: linalg.derived.matrix_rank}

linalg.matrix_power:
  kind: structured
  summary: The matrix to an integer power.
  cost: heavy
  as_numpy: matrix_power
  signature: "(a: Array, n: int)"
  meta: linalg.derived.matrix_power_meta
  aten:
    linalg_matrix_power: (self, n)
    matrix_power: (self, n)
  fallback: numpy.linalg.matrix_power
  dispatch: {CPU: linalg.derived.matrix_power}

linalg.norm:
  kind: composite
  summary: A vector norm along one axis, a matrix norm over two, or the 2-norm of everything.
  as_numpy: norm
  signature: "(x: Array, ord: Any = None, axis: Axes = None, keepdims: bool = False, *, out=None)"
  composite: linalg.norms.norm
  fallback: numpy.linalg.norm

aten.linalg_norm:
  kind: composite
  summary: A vector norm along one axis, a matrix norm over two, or the 2-norm of everything.
  signature: >-
    (self: Array, ord: Any = None, dim: Axes = None, keepdim: bool = False, *, dtype: DType = None, out=None)
  composite: linalg.norms.aten_norm

linalg.matrix_norm:
  kind: composite
  summary: A matrix norm over the last two axes.
  as_numpy: norm
  signature: "(x: Array, /, *, keepdims: bool = False, ord: Any = 'fro', out=None)"
  composite: linalg.norms.matrix_norm
  fallback: numpy.linalg.matrix_norm

aten.nuclear_norm:
  kind: composite
  summary: The sum of the singular values.
  signature: "(self: Array, dim: Axes = None, keepdim: bool = False, *, out=None)"
  composite: linalg.norms.nuclear_norm

linalg.cond:
  kind: structured
  summary: The condition number in the matrix norm p, by default the 2-norm.
  cost: heavy
  as_numpy: of_finite_matrices
  signature: "(x: Array, p: Any = None)"
  meta: linalg.norms.cond_meta
  fallback: numpy.linalg.cond
  dispatch: {CPU: linalg.norms.cond}

aten.linalg_cond:
  kind: structured
  summary: The condition number in the matrix norm p, by default the 2-norm.
  signature: "(self: Array, p: Any = None)"
  meta: linalg.norms.cond_meta
  dispatch: {CPU: linalg.norms.cond}

# ---- Statistics ----------------------------------------------------------------------------------------

average:
  kind: composite
  summary: The weighted mean, and with `returned` the sum of the weights too.
  as_numpy: mean
  as_numpy_complex: complex_mean
  signature: "(a: Array, axis: Axes = None, weights: Array = None, returned: bool = False, *, keepdims: bool = False)"
  composite: statistics.moments.average
  fallback: numpy.average

cov:
  kind: structured
  summary: The covariance matrix of variables that lie in rows, or in columns.
  as_numpy_complex: with_finite_results
  signature: >-
    (m: Array, y: Array = None, rowvar: bool = True, bias: bool = False, ddof: int = None, fweights: Array = None,
    aweights: Array = None, *, dtype: DType = None)
  meta: statistics.moments.cov_meta
  fallback: numpy.cov
  dispatch: {CPU: statistics.moments.cov}

corrcoef:
  kind: structured
  summary: Pearson's correlation coefficients of variables that lie in rows, or in columns.
  as_numpy_complex: with_finite_results
  signature: "(x: Array, y: Array = None, rowvar: bool = True, *, dtype: DType = None)"
  meta: statistics.moments.corrcoef_meta
  fallback: numpy.corrcoef
  dispatch: {CPU: statistics.moments.corrcoef}

gradient:
  kind: composite
  summary: The derivatives along each axis, by central differences inside and one-sided ones at the edges.
  as_numpy_complex: with_finite_results
  signature: "(f: Array, *varargs: Operands, axis: Axes = None, edge_order: int = 1)"
  tags: [contraction]
  composite: statistics.calculus.gradient
  fallback: numpy.gradient

_gradient:
  kind: composite
  summary: Fill `result` with the derivatives along the first axis, for one distance or for one per interval.
  signature: "(result: Written[Array], f: Array, distances: Operand, edge_order: int)"
  composite: statistics.calculus.differentiate

_slope:
  kind: elementwise
  summary: (after - before) / distance.
  signature: (after, before, distance, /)
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: float, expression: "(a - b) / c"}

trapezoid:
  kind: composite
  summary: The integral along an axis, by the trapezoidal rule.
  as_numpy_complex: with_finite_results
  signature: "(y: Array, x: Array = None, dx: Operand = 1.0, axis: Axis = -1)"
  composite: statistics.calculus.trapezoid
  fallback: numpy.trapezoid

_trapezium:
  kind: elementwise
  summary: distance * (after + before) / 2.
  signature: (after, before, distance, /)
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: float, expression: "c * (a + b) * .5"}

convolve:
  kind: structured
  summary: The linear convolution of two sequences.
  cost: moderate
  as_numpy_complex: with_finite_results
  signature: "(a: Array, v: Array, mode: str = 'full')"
  meta: statistics.series.sliding_meta
  fallback: numpy.convolve
  dispatch: {CPU: statistics.series.slide}

correlate:
  kind: structured
  summary: The cross-correlation of two sequences, with v conjugated.
  cost: moderate
  as_numpy_complex: with_finite_results
  signature: "(a: Array, v: Array, mode: str = 'valid')"
  meta: statistics.series.sliding_meta
  fallback: numpy.correlate
  dispatch: {CPU: statistics.series.slide}

polyval:
  kind: structured
  summary: The values at x of the polynomial with the coefficients p, from the highest power down.
  cost: moderate
  signature: "(p: Array, x: Array)"
  meta: statistics.series.polyval_meta
  fallback: numpy.polyval
  dispatch: {CPU: statistics.series.polyval}

# ---- Moving windows and groups -------------------------------------------------------------------------

agg.move_sum:
  kind: structured
  summary: The sum of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_mean:
  kind: structured
  summary: The mean of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_var:
  kind: structured
  summary: The variance of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1, ddof: float = 1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_std:
  kind: structured
  summary: The standard deviation of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1, ddof: float = 1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_min:
  kind: structured
  summary: The minimum of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_max:
  kind: structured
  summary: The maximum of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_median:
  kind: structured
  summary: The median of each window's values that are not NaN, or NaN if there are fewer than min_count.
  signature: "(a: Array, window: int, min_count: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.move_meta
  dispatch: {CPU: agg.windows.move}

agg.move_exp_nanmean:
  kind: structured
  summary: The mean of the values so far that are not NaN, with weights that shrink by 1 - alpha at each step.
  signature: "(a: Array, *, alpha: Operand, min_weight: float = 0, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.exp_mean_meta
  dispatch: {CPU: agg.windows.exp_mean}

agg.ffill:
  kind: structured
  summary: A copy with the last value in place of each NaN, if that value is at most `limit` steps away.
  signature: "(arr: Array, *, limit: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.fill_meta
  dispatch: {CPU: agg.windows.fill}

agg.bfill:
  kind: structured
  summary: A copy with the next value in place of each NaN, if that value is at most `limit` steps away.
  signature: "(arr: Array, *, limit: int = None, axis: Axes = -1)"
  tags: [window]
  meta: agg.windows.fill_meta
  dispatch: {CPU: agg.windows.fill}

agg.group_nansum:
  kind: structured
  summary: The sum of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

agg.group_nanmean:
  kind: structured
  summary: The mean of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

agg.group_nanvar:
  kind: structured
  summary: The variance of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None, ddof: float = 1)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

agg.group_nanstd:
  kind: structured
  summary: The standard deviation of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None, ddof: float = 1)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

agg.group_nanmin:
  kind: structured
  summary: The minimum of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

agg.group_nanmax:
  kind: structured
  summary: The maximum of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

agg.group_nancount:
  kind: structured
  summary: The number of each label's values that are not NaN, along a new last axis. Negative labels are skipped.
  signature: "(values: Array, labels: Array, *, num_labels: int = None, axis: Axes = None)"
  tags: [grouped, dynamic_shape]
  meta: agg.groups.group_meta
  dispatch: {CPU: agg.groups.group}

# ---- Fourier transforms --------------------------------------------------------------------------------

fft.fft:
  kind: structured
  summary: The discrete Fourier transform, along one axis.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, n: int = None, axis: Axis = -1, norm: str = None, out=None)"
  meta: fft.metas.line_meta
  fallback: numpy.fft.fft
  dispatch: {CPU: fft.passes.transform}

aten.fft_fft:
  kind: structured
  summary: The discrete Fourier transform, along one dimension.
  signature: "(self: Array, n: int = None, dim: Axis = -1, norm: str = None)"
  meta: fft.metas.line_meta
  dispatch: {CPU: fft.passes.transform}

fft.ifft:
  kind: structured
  summary: The inverse of fft, along one axis.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, n: int = None, axis: Axis = -1, norm: str = None, out=None)"
  meta: fft.metas.line_meta
  fallback: numpy.fft.ifft
  dispatch: {CPU: fft.passes.transform}

aten.fft_ifft:
  kind: structured
  summary: The inverse of fft, along one dimension.
  signature: "(self: Array, n: int = None, dim: Axis = -1, norm: str = None)"
  meta: fft.metas.line_meta
  dispatch: {CPU: fft.passes.transform}

fft.rfft:
  kind: structured
  summary: The non-negative frequencies of the transform of real input, along one axis.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, n: int = None, axis: Axis = -1, norm: str = None, out=None)"
  meta: fft.metas.line_meta
  fallback: numpy.fft.rfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_rfft:
  kind: structured
  summary: The non-negative frequencies of the transform of real input, along one dimension.
  signature: "(self: Array, n: int = None, dim: Axis = -1, norm: str = None)"
  meta: fft.metas.line_meta
  dispatch: {CPU: fft.passes.transform}

fft.irfft:
  kind: structured
  summary: The inverse of rfft, along one axis.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, n: int = None, axis: Axis = -1, norm: str = None, out=None)"
  meta: fft.metas.line_meta
  fallback: numpy.fft.irfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_irfft:
  kind: structured
  summary: The inverse of rfft, along one dimension.
  signature: "(self: Array, n: int = None, dim: Axis = -1, norm: str = None)"
  meta: fft.metas.line_meta
  dispatch: {CPU: fft.passes.transform}

fft.hfft:
  kind: structured
  summary: The real transform of half a Hermitian signal, along one axis.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, n: int = None, axis: Axis = -1, norm: str = None, out=None)"
  meta: fft.metas.line_meta
  fallback: numpy.fft.hfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_hfft:
  kind: structured
  summary: The real transform of half a Hermitian signal, along one dimension.
  signature: "(self: Array, n: int = None, dim: Axis = -1, norm: str = None)"
  meta: fft.metas.line_meta
  dispatch: {CPU: fft.passes.transform}

fft.ihfft:
  kind: structured
  summary: The inverse of hfft, along one axis.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, n: int = None, axis: Axis = -1, norm: str = None, out=None)"
  meta: fft.metas.line_meta
  fallback: numpy.fft.ihfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_ihfft:
  kind: structured
  summary: The inverse of hfft, along one dimension.
  signature: "(self: Array, n: int = None, dim: Axis = -1, norm: str = None)"
  meta: fft.metas.line_meta
  dispatch: {CPU: fft.passes.transform}

fft.fft2:
  kind: structured
  summary: The discrete Fourier transform, along two axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = (-2, -1), norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.fft2
  dispatch: {CPU: fft.passes.transform}

fft.fftn:
  kind: structured
  summary: The discrete Fourier transform, along several axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = None, norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.fftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_fftn:
  kind: structured
  summary: The discrete Fourier transform, along several dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = None, norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_fft2:
  kind: structured
  summary: The discrete Fourier transform, along two dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = (-2, -1), norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

fft.ifft2:
  kind: structured
  summary: The inverse of fft2, along two axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = (-2, -1), norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.ifft2
  dispatch: {CPU: fft.passes.transform}

fft.ifftn:
  kind: structured
  summary: The inverse of fftn, along several axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = None, norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.ifftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_ifftn:
  kind: structured
  summary: The inverse of fftn, along several dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = None, norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_ifft2:
  kind: structured
  summary: The inverse of fft2, along two dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = (-2, -1), norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

fft.rfft2:
  kind: structured
  summary: The non-negative frequencies of the transform of real input, along two axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = (-2, -1), norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.rfft2
  dispatch: {CPU: fft.passes.transform}

fft.rfftn:
  kind: structured
  summary: The non-negative frequencies of the transform of real input, along several axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = None, norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.rfftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_rfftn:
  kind: structured
  summary: The non-negative frequencies of the transform of real input, along several dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = None, norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_rfft2:
  kind: structured
  summary: The non-negative frequencies of the transform of real input, along two dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = (-2, -1), norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

fft.irfft2:
  kind: structured
  summary: The inverse of rfft2, along two axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = (-2, -1), norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.irfft2
  dispatch: {CPU: fft.passes.transform}

fft.irfftn:
  kind: structured
  summary: The inverse of rfftn, along several axes.
  as_numpy: in_c_order
  cost: moderate
  signature: "(a: Array, s: Ints = None, axes: Axes = None, norm: str = None, out=None)"
  meta: fft.metas.lines_meta
  fallback: numpy.fft.irfftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_irfftn:
  kind: structured
  summary: The inverse of rfftn, along several dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = None, norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_irfft2:
  kind: structured
  summary: The inverse of rfft2, along two dimensions.
  signature: "(self: Array, s: Ints = None, dim: Axes = (-2, -1), norm: str = None)"
  meta: fft.metas.aten_lines_meta
  dispatch: {CPU: fft.passes.transform}

aten._fft_c2c:
  kind: structured
  summary: fftn or ifftn, divided by 1, the root of the length or the length for normalization 0, 1 or 2.
  signature: "(self: Array, dim: Axes, normalization: int, forward: bool)"
  meta: fft.metas.c2c_meta
  dispatch: {CPU: fft.passes.transform}

aten._fft_r2c:
  kind: structured
  summary: rfftn, or fftn of real input unless onesided. The normalization is that of _fft_c2c.
  signature: "(self: Array, dim: Axes, normalization: int, onesided: bool)"
  meta: fft.metas.r2c_meta
  dispatch: {CPU: fft.passes.transform}

aten._fft_c2r:
  kind: structured
  summary: irfftn. The normalization is that of _fft_c2c.
  signature: "(self: Array, dim: Axes, normalization: int, last_dim_size: int)"
  meta: fft.metas.c2r_meta
  dispatch: {CPU: fft.passes.transform}

# ---- Random draws --------------------------------------------------------------------------------------

random.normal:
  kind: structured
  summary: Draws from normal distributions. rng is a seed or a NumPy Generator; without it, NumPy draws.
  signature: >-
    (loc: Array = 0.0, scale: Array = 1.0, size: Ints = None, *, rng: Generator = None, dtype: DType = None,
    out=None)
  tags: [random]
  meta: random.sampling.numpy_draw_meta
  dispatch: {CPU: random.sampling.normal}
  fallback: numpy.random.normal
  subok: true

aten.normal:
  kind: structured
  summary: Draws from normal distributions, in the dtype of their parameters.
  signature: >-
    (mean: Operand, std: Operand = 1.0, size: Ints = None, *, generator: Generator = None, rng: Generator = None)
  tags: [random]
  meta: random.sampling.aten_normal_meta
  dispatch: {CPU: random.sampling.normal}

random.uniform:
  kind: structured
  summary: Draws from [low, high). rng is a seed or a NumPy Generator; without it, NumPy draws.
  signature: >-
    (low: Array = 0.0, high: Array = 1.0, size: Ints = None, *, rng: Generator = None, dtype: DType = None,
    out=None)
  tags: [random]
  meta: random.sampling.numpy_draw_meta
  dispatch: {CPU: random.sampling.uniform}
  fallback: numpy.random.uniform
  subok: true

_uniform:
  kind: structured
  summary: Uniform draws by the engine's own generator, also without rng.
  signature: "(low: Array, high: Array, size: Ints, dtype: DType, rng: Generator, /)"
  tags: [random]
  meta: random.sampling.draw_meta
  dispatch: {CPU: random.sampling.uniform}

random.bernoulli:
  kind: structured
  summary: True with probability p. rng is a seed or a NumPy Generator.
  signature: "(p: Array = 0.5, size: Ints = None, *, rng: Generator = None, dtype: DType = None)"
  tags: [random]
  meta: random.sampling.bernoulli_meta
  dispatch: {CPU: random.sampling.bernoulli}

aten.bernoulli:
  kind: structured
  summary: 1 with the probability that self or else p gives, in the shape and dtype of self.
  signature: "(self: Array, p: Array = None, *, generator: Generator = None, rng: Generator = None)"
  tags: [random]
  meta: random.sampling.aten_bernoulli_meta
  dispatch: {CPU: random.sampling.bernoulli}

aten.multinomial:
  kind: structured
  summary: For each row of weights, the indices of categories drawn in proportion to them.
  signature: >-
    (self: Array, num_samples: int, replacement: bool = False, *, generator: Generator = None,
    rng: Generator = None)
  tags: [random]
  meta: random.sampling.multinomial_meta
  dispatch: {CPU: random.sampling.multinomial}

# ---- Activations -----------------------------------------------------------------------------------------

aten.relu:
  kind: elementwise
  summary: max(x, 0).
  signature: (self)
  <<: &nn {meta: unary_float, promotion: floating, errstate: silent}
  promotion: common
  dispatch: {CPU: [{dtypes: number, formula: relu}]}

aten.silu:
  kind: elementwise
  summary: x * sigmoid(x).
  signature: (self)
  <<: *nn
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: silu}]}

aten.hardsigmoid:
  kind: elementwise
  summary: clip(x / 6 + 1 / 2, 0, 1).
  signature: (self)
  <<: *nn
  dispatch: {CPU: [{dtypes: float, formula: hardsigmoid}]}

aten.hardswish:
  kind: elementwise
  summary: x * hardsigmoid(x).
  signature: (self)
  <<: *nn
  dispatch: {CPU: [{dtypes: float, formula: hardswish}]}

aten.threshold:
  kind: elementwise
  summary: value where x <= threshold, and x elsewhere.
  signature: (self, threshold, value)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: threshold}]}

nn.relu:
  kind: composite
  summary: max(x, 0).
  signature: "(input: Written[Operand], inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.with_inplace

nn.relu6:
  kind: composite
  summary: clip(x, 0, 6).
  signature: "(input: Written[Operand], inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.relu6

nn.silu:
  kind: composite
  summary: x * sigmoid(x).
  signature: "(input: Written[Operand], inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.with_inplace

nn.hardsigmoid:
  kind: composite
  summary: clip(x / 6 + 1 / 2, 0, 1).
  signature: "(input: Written[Operand], inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.with_inplace

nn.hardswish:
  kind: composite
  summary: x * hardsigmoid(x).
  signature: "(input: Written[Operand], inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.with_inplace

nn.sigmoid:
  kind: composite
  summary: 1 / (1 + exp(-x)).
  signature: "(input: Operand)"
  tags: [pointwise]
  composite: nn.activations.activation

nn.tanh:
  kind: composite
  summary: The hyperbolic tangent.
  signature: "(input: Operand)"
  tags: [pointwise]
  composite: nn.activations.activation

nn.logsigmoid:
  kind: composite
  summary: log(sigmoid(x)), accurate in both tails.
  signature: "(input: Operand)"
  tags: [pointwise]
  composite: nn.activations.activation

nn.threshold:
  kind: composite
  summary: value where x <= threshold, and x elsewhere.
  signature: "(input: Written[Operand], threshold: float, value: Scalar, inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.with_inplace

nn.hardtanh:
  kind: composite
  summary: clip(x, min_val, max_val).
  signature: "(input: Written[Operand], min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.hardtanh

aten.hardtanh:
  kind: composite
  summary: clip(x, min_val, max_val).
  signature: "(self: Operand, min_val: float = -1, max_val: float = 1, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.activation
  variants: [inplace]

_hardtanh:
  kind: elementwise
  summary: The kernel of hardtanh.
  signature: (x, low, high, /)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: hardtanh}]}

nn.leaky_relu:
  kind: composite
  summary: x where it is positive, and negative_slope * x elsewhere.
  signature: "(input: Written[Operand], negative_slope: float = 0.01, inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.with_inplace

aten.leaky_relu:
  kind: composite
  summary: x where it is positive, and negative_slope * x elsewhere.
  signature: "(self: Operand, negative_slope: float = 0.01, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.activation
  variants: [inplace]

_leaky_relu:
  kind: elementwise
  summary: The kernel of leaky_relu.
  signature: (x, slope, /)
  <<: *nn
  types: T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: leaky_relu}]}

nn.elu:
  kind: composite
  summary: x where it is positive, and alpha * expm1(x) elsewhere.
  signature: "(input: Written[Operand], alpha: Scalar = 1.0, inplace: bool = False)"
  tags: [pointwise]
  composite: nn.activations.elu

aten.elu:
  kind: composite
  summary: scale * elu(x), with x times input_scale where it is negative.
  signature: "(self: Operand, alpha: Scalar = 1, scale: float = 1, input_scale: float = 1, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.activation
  variants: [inplace]

_elu:
  kind: elementwise
  summary: The kernel of elu.
  signature: (x, alpha, scale, input_scale, /)
  <<: *nn
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: elu}]}

nn.gelu:
  kind: composite
  summary: x * ndtr(x), or its approximation by tanh.
  signature: "(input: Operand, approximate: str = 'none')"
  tags: [pointwise]
  composite: nn.activations.gelu

aten.gelu:
  kind: composite
  summary: x * ndtr(x), or its approximation by tanh.
  signature: "(self: Operand, *, approximate: str = 'none', out=None)"
  tags: [pointwise]
  composite: nn.activations.gelu
  variants: [inplace]

_gelu:
  kind: elementwise
  summary: The kernel of gelu.
  signature: (x, /)
  <<: *nn
  cost: heavy
  dispatch: {CPU: [{dtypes: float, formula: gelu}]}

nn.softplus:
  kind: composite
  summary: log1p(exp(beta * x)) / beta, and x where beta * x > threshold.
  signature: "(input: Operand, beta: Scalar = 1.0, threshold: float = 20.0)"
  tags: [pointwise]
  composite: nn.activations.activation

aten.softplus:
  kind: composite
  summary: log1p(exp(beta * x)) / beta, and x where beta * x > threshold.
  signature: "(self: Operand, beta: Scalar = 1, threshold: float = 20, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.activation

_softplus:
  kind: elementwise
  summary: The kernel of softplus.
  signature: (x, beta, threshold, /)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: softplus}]}

nn.softshrink:
  kind: composite
  summary: x, moved towards 0 by at most lambd.
  signature: "(input: Operand, lambd: float = 0.5)"
  tags: [pointwise]
  composite: nn.activations.softshrink

aten.softshrink:
  kind: composite
  summary: x, moved towards 0 by at most lambd.
  signature: "(self: Operand, lambd: float = 0.5, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.softshrink

_softshrink:
  kind: elementwise
  summary: The kernel of softshrink.
  signature: (x, lambd, /)
  <<: *nn
  types: T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: softshrink}]}

nn.glu:
  kind: composite
  summary: The first half along dim, times the sigmoid of the second.
  signature: "(input: Operand, dim: Axis = -1)"
  composite: nn.activations.glu

aten.glu:
  kind: composite
  summary: The first half along dim, times the sigmoid of the second.
  signature: "(self: Operand, dim: Axis = -1, *, out=None)"
  composite: nn.activations.glu

_glu:
  kind: elementwise
  summary: The kernel of glu.
  signature: (x, gate, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: glu}]}

_gelu_tanh:
  kind: elementwise
  summary: The kernel of gelu's approximation.
  signature: (x, /)
  <<: *nn
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: gelu_tanh}]}

aten._add_relu:
  kind: composite
  summary: relu(self + alpha * other).
  signature: "(self: Operand, other: Operand, *, alpha: Scalar = 1, out=None)"
  tags: [pointwise]
  composite: nn.activations.add_relu
  variants: [inplace]

_add_relu:
  kind: elementwise
  summary: The kernel of _add_relu.
  signature: (x, y, alpha, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: add_relu}]}

aten.log_sigmoid:
  kind: composite
  summary: log(sigmoid(x)), accurate in both tails.
  signature: "(self: Operand, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.activation

aten.log_sigmoid_forward:
  kind: composite
  summary: log_sigmoid, and ATen's buffer exp(-|x|).
  signature: "(self: Operand)"
  tags: [pointwise]
  composite: nn.activations.log_sigmoid_forward

nn.rrelu:
  kind: composite
  summary: leaky_relu with slopes drawn from [lower, upper) in training, and their mean otherwise.
  signature: >-
    (input: Written[Operand], lower: float = 0.125, upper: float = 0.3333333333333333, training: bool = False,
    inplace: bool = False, *, rng: Generator = None)
  tags: [random]
  composite: nn.activations.rrelu

aten.rrelu_with_noise:
  kind: composite
  summary: rrelu; in training it leaves the slopes in noise. generator is a seed or a NumPy Generator.
  signature: >-
    (self: Operand, noise: Written[Array], lower: float = 0.125, upper: float = 0.3333333333333333,
    training: bool = False, generator: Generator = None, *, out=None)
  tags: [random]
  composite: nn.activations.rrelu_with_noise
  variants: [inplace]

_rrelu_slopes:
  kind: structured
  summary: The random slopes of rrelu, and 1 where the input is positive.
  signature: "(op: str, input: Array, lower: float, upper: float, rng: Generator)"
  tags: [random]
  meta: nn.activations.slopes_meta
  dispatch: {CPU: nn.activations.slopes}

nn.softmax:
  kind: composite
  summary: exp(x) over its sum along dim.
  signature: "(input: Operand, dim: Axis = None, _stacklevel: int = 3, dtype: DType = None, *, axis: Axis = None)"
  tags: [normalization]
  composite: nn.activations.softmax

nn.log_softmax:
  kind: composite
  summary: x minus its logsumexp along dim.
  signature: "(input: Operand, dim: Axis = None, _stacklevel: int = 3, dtype: DType = None, *, axis: Axis = None)"
  tags: [normalization]
  composite: nn.activations.softmax

# ---- Gradients of activations ----------------------------------------------------------------------------

aten.threshold_backward:
  kind: elementwise
  summary: The gradient of the input of threshold, and with a threshold of 0 of relu.
  signature: (grad_output, self, threshold)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: threshold_backward}]}

aten.hardtanh_backward:
  kind: elementwise
  summary: The gradient of the input of hardtanh.
  signature: (grad_output, self, min_val, max_val)
  <<: *nn
  types: T, T, parameter, parameter -> T
  parameters: 2
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardtanh_backward}]}

aten.hardsigmoid_backward:
  kind: elementwise
  summary: The gradient of the input of hardsigmoid.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardsigmoid_backward}]}

aten.hardswish_backward:
  kind: elementwise
  summary: The gradient of the input of hardswish.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardswish_backward}]}

aten.softshrink_backward:
  kind: elementwise
  summary: The gradient of the input of softshrink.
  signature: (grad_output, self, lambd)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: softshrink_backward}]}

aten.silu_backward:
  kind: elementwise
  summary: The gradient of the input of silu.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  cost: moderate
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: silu_backward}]}

aten.softplus_backward:
  kind: elementwise
  summary: The gradient of the input of softplus.
  signature: (grad_output, self, beta, threshold)
  <<: *nn
  types: T, T, parameter, parameter -> T
  parameters: 2
  cost: moderate
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: softplus_backward}]}

aten.sigmoid_backward:
  kind: elementwise
  summary: The gradient of the input of sigmoid, from its result.
  signature: (grad_output, output)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: sigmoid_backward}]}

aten.tanh_backward:
  kind: elementwise
  summary: The gradient of the input of tanh, from its result.
  signature: (grad_output, output)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: tanh_backward}]}

aten.leaky_relu_backward:
  kind: composite
  summary: The gradient of the input of leaky_relu.
  signature: "(grad_output: Operand, self: Operand, negative_slope: float, self_is_result: bool, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.leaky_relu_backward

_leaky_relu_backward:
  kind: elementwise
  summary: The kernel of leaky_relu_backward.
  signature: (gradient, x, slope, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: leaky_relu_backward}]}

aten.elu_backward:
  kind: composite
  summary: The gradient of the input of elu.
  signature: >-
    (grad_output: Operand, alpha: Scalar, scale: float, input_scale: float, is_result: bool, self_or_result: Operand,
    *, out=None)
  tags: [pointwise]
  composite: nn.activations.elu_backward

_elu_backward:
  kind: elementwise
  summary: The kernel of elu_backward.
  signature: (gradient, x, alpha, scale, input_scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter -> T
  parameters: 3
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: elu_backward}]}

aten.gelu_backward:
  kind: composite
  summary: The gradient of the input of gelu.
  signature: "(grad_output: Operand, self: Operand, *, approximate: str = 'none', out=None)"
  tags: [pointwise]
  composite: nn.activations.gelu_backward

_gelu_backward:
  kind: elementwise
  summary: The kernel of gelu_backward.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: heavy
  dispatch: {CPU: [{dtypes: float, formula: gelu_backward}]}

aten.logit_backward:
  kind: composite
  summary: The gradient of the input of logit.
  signature: "(grad_output: Operand, self: Operand, eps: float = None, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.logit_backward

_logit_backward:
  kind: elementwise
  summary: The kernel of logit_backward.
  signature: (gradient, x, eps, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: logit_backward}]}

_elu_result_backward:
  kind: elementwise
  summary: The kernel of elu_backward that has elu's result.
  signature: (gradient, y, alpha, scale, input_scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter -> T
  parameters: 3
  dispatch: {CPU: [{dtypes: float, formula: elu_result_backward}]}

_gelu_tanh_backward:
  kind: elementwise
  summary: The kernel of gelu_backward for the approximation.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: gelu_tanh_backward}]}

aten.log_sigmoid_backward:
  kind: composite
  summary: The gradient of the input of log_sigmoid. It does not read the buffer.
  signature: "(grad_output: Operand, self: Operand, buffer: Operand = None, *, out=None)"
  tags: [pointwise]
  composite: nn.activations.log_sigmoid_backward

_log_sigmoid_backward:
  kind: elementwise
  summary: The kernel of log_sigmoid_backward.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: log_sigmoid_backward}]}

aten.rrelu_with_noise_backward:
  kind: composite
  summary: The gradient of the input of rrelu_with_noise.
  signature: >-
    (grad_output: Operand, self: Operand, noise: Operand, lower: float, upper: float, training: bool,
    self_is_result: bool, *, out=None)
  tags: [pointwise]
  composite: nn.activations.rrelu_with_noise_backward

aten.glu_backward:
  kind: structured
  summary: The gradient of the input of glu.
  signature: "(grad_output: Array, self: Array, dim: Axis)"
  meta: nn.activations.glu_backward
  dispatch: {CPU: nn.activations.glu_backward_impl}

_glu_backward:
  kind: elementwise
  summary: The gradients of both halves of glu's input.
  signature: (gradient, x, gate, /)
  <<: *nn
  types: T, T, T -> T, T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: glu_backward}]}

aten._softmax_backward_data:
  kind: structured
  summary: The gradient of the input of softmax, from its result.
  signature: "(grad_output: Array, output: Array, dim: Axis, input_dtype: DType = None)"
  tags: [normalization]
  meta: nn.activations.softmax_backward
  dispatch: {CPU: nn.activations.softmax_backward_impl}

_softmax_backward:
  kind: elementwise
  summary: The elementwise step of the gradient of softmax.
  signature: (gradient, y, total, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: softmax_backward}]}

aten._log_softmax_backward_data:
  kind: structured
  summary: The gradient of the input of log_softmax, from its result.
  signature: "(grad_output: Array, output: Array, dim: Axis, input_dtype: DType = None)"
  tags: [normalization]
  meta: nn.activations.softmax_backward
  dispatch: {CPU: nn.activations.softmax_backward_impl}

_log_softmax_backward:
  kind: elementwise
  summary: The elementwise step of the gradient of log_softmax.
  signature: (gradient, y, total, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: log_softmax_backward}]}

# ---- Losses ----------------------------------------------------------------------------------------------

nn.mse_loss:
  kind: composite
  summary: The squared differences.
  signature: >-
    (input: Operand, target: Operand, size_average: bool = None, reduce: bool = None, reduction: Any = 'mean',
    weight: Operand = None)
  composite: nn.losses.norm_loss

aten.mse_loss:
  kind: composite
  summary: nn.mse_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: "(self: Operand, target: Operand, reduction: Any = 1, *, out=None)"
  composite: nn.losses.aten_loss

aten.mse_loss_backward:
  kind: composite
  summary: The gradient of the input of mse_loss.
  signature: "(grad_output: Operand, self: Operand, target: Operand, reduction: Any, *, out=None)"
  composite: nn.losses.backward

_mse_loss:
  kind: elementwise
  summary: The terms of mse_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: squared_error}]}

_mse_loss_backward:
  kind: elementwise
  summary: The kernel of mse_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: squared_error_backward}]}

nn.l1_loss:
  kind: composite
  summary: The absolute differences.
  signature: >-
    (input: Operand, target: Operand, size_average: bool = None, reduce: bool = None, reduction: Any = 'mean',
    weight: Operand = None)
  composite: nn.losses.norm_loss

aten.l1_loss:
  kind: composite
  summary: nn.l1_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: "(self: Operand, target: Operand, reduction: Any = 1, *, out=None)"
  composite: nn.losses.aten_loss

aten.l1_loss_backward:
  kind: composite
  summary: The gradient of the input of l1_loss.
  signature: "(grad_output: Operand, self: Operand, target: Operand, reduction: Any, *, out=None)"
  composite: nn.losses.backward

_l1_loss:
  kind: elementwise
  summary: The terms of l1_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: absolute_error}]}

_l1_loss_backward:
  kind: elementwise
  summary: The kernel of l1_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: absolute_error_backward}]}

nn.huber_loss:
  kind: composite
  summary: Half the squared differences up to delta, and linear beyond.
  signature: "(input: Operand, target: Operand, reduction: Any = 'mean', delta: float = 1.0, weight: Operand = None)"
  composite: nn.losses.huber_loss

aten.huber_loss:
  kind: composite
  summary: nn.huber_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: "(self: Operand, target: Operand, reduction: Any = 1, delta: float = 1.0, *, out=None)"
  composite: nn.losses.aten_loss

aten.huber_loss_backward:
  kind: composite
  summary: The gradient of the input of huber_loss.
  signature: "(grad_output: Operand, self: Operand, target: Operand, reduction: Any, delta: float, *, out=None)"
  composite: nn.losses.backward

_huber_loss:
  kind: elementwise
  summary: The terms of huber_loss.
  signature: (x, y, weight, delta, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: huber}]}

_huber_loss_backward:
  kind: elementwise
  summary: The kernel of huber_loss_backward.
  signature: (gradient, x, y, delta, scale, /)
  <<: *nn
  types: T, T, T, parameter, parameter -> T
  parameters: 2
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: huber_backward}]}

nn.smooth_l1_loss:
  kind: composite
  summary: huber_loss over beta.
  signature: >-
    (input: Operand, target: Operand, size_average: bool = None, reduce: bool = None, reduction: Any = 'mean',
    beta: Scalar = 1.0)
  composite: nn.losses.smooth_l1_loss

aten.smooth_l1_loss:
  kind: composite
  summary: nn.smooth_l1_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: "(self: Operand, target: Operand, reduction: Any = 1, beta: Scalar = 1.0, *, out=None)"
  composite: nn.losses.aten_loss

aten.smooth_l1_loss_backward:
  kind: composite
  summary: The gradient of the input of smooth_l1_loss.
  signature: "(grad_output: Operand, self: Operand, target: Operand, reduction: Any, beta: Scalar, *, out=None)"
  composite: nn.losses.backward

_smooth_l1_loss:
  kind: elementwise
  summary: The terms of smooth_l1_loss.
  signature: (x, y, weight, beta, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: smooth_absolute_error}]}

_smooth_l1_loss_backward:
  kind: elementwise
  summary: The kernel of smooth_l1_loss_backward.
  signature: (gradient, x, y, beta, scale, /)
  <<: *nn
  types: T, T, T, parameter, parameter -> T
  parameters: 2
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: smooth_absolute_error_backward}]}

nn.soft_margin_loss:
  kind: composite
  summary: log1p(exp(-input * target)).
  signature: >-
    (input: Operand, target: Operand, size_average: bool = None, reduce: bool = None, reduction: Any = 'mean')
  composite: nn.losses.soft_margin_loss

aten.soft_margin_loss:
  kind: composite
  summary: nn.soft_margin_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: "(self: Operand, target: Operand, reduction: Any = 1, *, out=None)"
  composite: nn.losses.aten_loss

aten.soft_margin_loss_backward:
  kind: composite
  summary: The gradient of the input of soft_margin_loss.
  signature: "(grad_output: Operand, self: Operand, target: Operand, reduction: Any, *, out=None)"
  composite: nn.losses.backward

_soft_margin_loss:
  kind: elementwise
  summary: The terms of soft_margin_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: soft_margin}]}

_soft_margin_loss_backward:
  kind: elementwise
  summary: The kernel of soft_margin_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  cost: moderate
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: soft_margin_backward}]}

nn.binary_cross_entropy:
  kind: composite
  summary: The cross entropy of probabilities, with logarithms no lower than -100.
  signature: >-
    (input: Operand, target: Operand, weight: Operand = None, size_average: bool = None, reduce: bool = None,
    reduction: Any = 'mean')
  composite: nn.losses.binary_entropy

aten.binary_cross_entropy:
  kind: composite
  summary: nn.binary_cross_entropy, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: "(self: Operand, target: Operand, weight: Operand = None, reduction: Any = 1, *, out=None)"
  composite: nn.losses.aten_binary_entropy

aten.binary_cross_entropy_backward:
  kind: composite
  summary: The gradient of the input of binary_cross_entropy.
  signature: >-
    (grad_output: Operand, self: Operand, target: Operand, weight: Operand = None, reduction: Any = 1, *, out=None)
  composite: nn.losses.binary_entropy_backward

_binary_cross_entropy:
  kind: elementwise
  summary: The terms of binary_cross_entropy.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: binary_entropy}]}

_binary_cross_entropy_backward:
  kind: elementwise
  summary: The kernel of binary_cross_entropy_backward.
  signature: (gradient, x, y, weight, scale, /)
  <<: *nn
  types: T, T, T, T, parameter -> T
  parameters: 1
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: binary_entropy_backward}]}

nn.binary_cross_entropy_with_logits:
  kind: composite
  summary: binary_cross_entropy of sigmoid(input), accurate for any input.
  signature: >-
    (input: Operand, target: Operand, weight: Operand = None, size_average: bool = None, reduce: bool = None,
    reduction: Any = 'mean', pos_weight: Operand = None)
  composite: nn.losses.logit_entropy

_binary_cross_entropy_with_logits:
  kind: elementwise
  summary: The terms of binary_cross_entropy_with_logits.
  signature: (x, y, weight, pos_weight, /)
  <<: *nn
  types: T, T, T, T -> T
  cost: moderate
  tags: [converts_operands]
  dispatch: {CPU: [{dtypes: float, formula: logit_entropy}]}

_product_or_zero:
  kind: elementwise
  summary: x * y, but 0 for zero times an infinity.
  signature: (x, y, /)
  <<: *nn
  types: T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: product_or_zero}]}

nn.nll_loss:
  kind: structured
  summary: Minus the log-probability of each target class; the mean divides by their weights.
  signature: >-
    (input: Array, target: Array, weight: Array = None, size_average: bool = None, ignore_index: int = -100,
    reduce: bool = None, reduction: Any = 'mean')
  meta: nn.class_losses.nll_loss
  dispatch: {CPU: nn.class_losses.likelihood_impl}

nn.cross_entropy:
  kind: structured
  summary: nll_loss of log_softmax. Targets are classes, or probabilities in the input's shape.
  signature: >-
    (input: Array, target: Array, weight: Array = None, size_average: bool = None, ignore_index: int = -100,
    reduce: bool = None, reduction: Any = 'mean', label_smoothing: float = 0.0)
  meta: nn.class_losses.cross_entropy
  dispatch: {CPU: nn.class_losses.cross_entropy_impl}

aten.nll_loss:
  kind: structured
  summary: nn.nll_loss of an input (C) or (N, C).
  signature: "(self: Array, target: Array, weight: Array = None, reduction: Any = 1, ignore_index: int = -100)"
  meta: nn.class_losses.likelihood
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss_forward:
  kind: structured
  summary: nll_loss, and the total weight of the targets.
  signature: "(self: Array, target: Array, weight: Array, reduction: Any, ignore_index: int)"
  meta: nn.class_losses.likelihood
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss_backward:
  kind: structured
  summary: The gradient of the input of nll_loss.
  signature: >-
    (grad_output: Array, self: Array, target: Array, weight: Array, reduction: Any, ignore_index: int,
    total_weight: Array)
  meta: nn.class_losses.likelihood_backward
  dispatch: {CPU: nn.class_losses.likelihood_backward_impl}

aten.nll_loss2d:
  kind: structured
  summary: nn.nll_loss of an input (N, C, H, W).
  signature: "(self: Array, target: Array, weight: Array = None, reduction: Any = 1, ignore_index: int = -100)"
  meta: nn.class_losses.likelihood
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss2d_forward:
  kind: structured
  summary: nll_loss2d, and the total weight of the targets.
  signature: "(self: Array, target: Array, weight: Array, reduction: Any, ignore_index: int)"
  meta: nn.class_losses.likelihood
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss2d_backward:
  kind: structured
  summary: The gradient of the input of nll_loss2d.
  signature: >-
    (grad_output: Array, self: Array, target: Array, weight: Array, reduction: Any, ignore_index: int,
    total_weight: Array)
  meta: nn.class_losses.likelihood_backward
  dispatch: {CPU: nn.class_losses.likelihood_backward_impl}

nn.multi_margin_loss:
  kind: structured
  summary: The hinge loss of each row's target class against every other class.
  signature: >-
    (input: Array, target: Array, p: Any = 1, margin: float = 1.0, weight: Array = None, size_average: bool = None,
    reduce: bool = None, reduction: Any = 'mean')
  meta: nn.class_losses.multi_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multi_margin_loss:
  kind: structured
  summary: nn.multi_margin_loss, with ATen's reduction.
  signature: "(self: Array, target: Array, p: Any = 1, margin: float = 1, weight: Array = None, reduction: Any = 1)"
  meta: nn.class_losses.margin
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multi_margin_loss_backward:
  kind: structured
  summary: The gradient of the input of multi_margin_loss.
  signature: >-
    (grad_output: Array, self: Array, target: Array, p: Any, margin: float, weight: Array = None, reduction: Any = 1)
  meta: nn.class_losses.margin_backward
  dispatch: {CPU: nn.class_losses.margin_backward_impl}

nn.multilabel_margin_loss:
  kind: structured
  summary: The hinge loss of each row's targets, which end at the first -1, against the other classes.
  signature: "(input: Array, target: Array, size_average: bool = None, reduce: bool = None, reduction: Any = 'mean')"
  meta: nn.class_losses.multilabel
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss:
  kind: structured
  summary: nn.multilabel_margin_loss, with ATen's reduction.
  signature: "(self: Array, target: Array, reduction: Any = 1)"
  meta: nn.class_losses.multilabel
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss_forward:
  kind: structured
  summary: multilabel_margin_loss, and 1 for each class that is a target.
  signature: "(self: Array, target: Array, reduction: Any)"
  meta: nn.class_losses.multilabel
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss_backward:
  kind: structured
  summary: The gradient of the input of multilabel_margin_loss.
  signature: "(grad_output: Array, self: Array, target: Array, reduction: Any, is_target: Array)"
  meta: nn.class_losses.multilabel_backward
  dispatch: {CPU: nn.class_losses.margin_backward_impl}

# ---- Pooling ---------------------------------------------------------------------------------------------

nn.max_pool1d:
  kind: structured
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: >-
    (input: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, dilation: Ints = 1,
    ceil_mode: bool = False, return_indices: bool = False)
  meta: nn.pooling.max_pool
  dispatch: {CPU: nn.separable.impl}

aten.max_pool1d_with_indices:
  kind: structured
  summary: nn.max_pool1d with its indices.
  signature: >-
    (self: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, dilation: Ints = 1,
    ceil_mode: bool = False)
  meta: nn.pooling.max_pool
  dispatch: {CPU: nn.separable.impl}

aten.max_pool1d_with_indices_backward:
  kind: structured
  summary: The gradient of the input of max_pool1d.
  signature: >-
    (grad_output: Array, self: Array, kernel_size: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil_mode: bool,
    indices: Array)
  meta: nn.unpooling.max_pool_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_pool2d:
  kind: structured
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: >-
    (input: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, dilation: Ints = 1,
    ceil_mode: bool = False, return_indices: bool = False)
  meta: nn.pooling.max_pool
  dispatch: {CPU: nn.separable.impl}

aten.max_pool2d_with_indices:
  kind: structured
  summary: nn.max_pool2d with its indices.
  signature: >-
    (self: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, dilation: Ints = 1,
    ceil_mode: bool = False)
  meta: nn.pooling.max_pool
  dispatch: {CPU: nn.separable.impl}

aten.max_pool2d_with_indices_backward:
  kind: structured
  summary: The gradient of the input of max_pool2d.
  signature: >-
    (grad_output: Array, self: Array, kernel_size: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil_mode: bool,
    indices: Array)
  meta: nn.unpooling.max_pool_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_pool3d:
  kind: structured
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: >-
    (input: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, dilation: Ints = 1,
    ceil_mode: bool = False, return_indices: bool = False)
  meta: nn.pooling.max_pool
  dispatch: {CPU: nn.separable.impl}

aten.max_pool3d_with_indices:
  kind: structured
  summary: nn.max_pool3d with its indices.
  signature: >-
    (self: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, dilation: Ints = 1,
    ceil_mode: bool = False)
  meta: nn.pooling.max_pool
  dispatch: {CPU: nn.separable.impl}

aten.max_pool3d_with_indices_backward:
  kind: structured
  summary: The gradient of the input of max_pool3d.
  signature: >-
    (grad_output: Array, self: Array, kernel_size: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil_mode: bool,
    indices: Array)
  meta: nn.unpooling.max_pool_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.avg_pool1d:
  kind: structured
  summary: The mean of each window.
  signature: >-
    (input: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, ceil_mode: bool = False,
    count_include_pad: bool = True)
  meta: nn.pooling.avg_pool
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool1d: (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)

aten.avg_pool1d_backward:
  kind: structured
  summary: The gradient of the input of avg_pool1d.
  signature: >-
    (grad_output: Array, self: Array, kernel_size: Ints, stride: Ints, padding: Ints, ceil_mode: bool,
    count_include_pad: bool)
  meta: nn.pooling.avg_pool_backward
  dispatch: {CPU: nn.separable.impl}

nn.avg_pool2d:
  kind: structured
  summary: The mean of each window.
  signature: >-
    (input: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, ceil_mode: bool = False,
    count_include_pad: bool = True, divisor_override: int = None)
  meta: nn.pooling.avg_pool
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool2d: >-
      (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)

aten.avg_pool2d_backward:
  kind: structured
  summary: The gradient of the input of avg_pool2d.
  signature: >-
    (grad_output: Array, self: Array, kernel_size: Ints, stride: Ints, padding: Ints, ceil_mode: bool,
    count_include_pad: bool, divisor_override: int)
  meta: nn.pooling.avg_pool_backward
  dispatch: {CPU: nn.separable.impl}

nn.avg_pool3d:
  kind: structured
  summary: The mean of each window.
  signature: >-
    (input: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0, ceil_mode: bool = False,
    count_include_pad: bool = True, divisor_override: int = None)
  meta: nn.pooling.avg_pool
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool3d: >-
      (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)

aten.avg_pool3d_backward:
  kind: structured
  summary: The gradient of the input of avg_pool3d.
  signature: >-
    (grad_output: Array, self: Array, kernel_size: Ints, stride: Ints, padding: Ints, ceil_mode: bool,
    count_include_pad: bool, divisor_override: int)
  meta: nn.pooling.avg_pool_backward
  dispatch: {CPU: nn.separable.impl}

nn.adaptive_max_pool1d:
  kind: structured
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: "(input: Array, output_size: Ints, return_indices: bool = False)"
  meta: nn.pooling.adaptive_max_pool
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool1d:
  kind: structured
  summary: nn.adaptive_max_pool1d with its indices.
  signature: "(self: Array, output_size: Ints)"
  meta: nn.pooling.adaptive_max_pool
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool1d_backward:
  kind: structured
  summary: The gradient of the input of adaptive_max_pool1d.
  signature: "(grad_output: Array, self: Array, indices: Array)"
  meta: nn.unpooling.adaptive_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_max_pool2d:
  kind: structured
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: "(input: Array, output_size: Ints, return_indices: bool = False)"
  meta: nn.pooling.adaptive_max_pool
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool2d:
  kind: structured
  summary: nn.adaptive_max_pool2d with its indices.
  signature: "(self: Array, output_size: Ints)"
  meta: nn.pooling.adaptive_max_pool
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool2d_backward:
  kind: structured
  summary: The gradient of the input of adaptive_max_pool2d.
  signature: "(grad_output: Array, self: Array, indices: Array)"
  meta: nn.unpooling.adaptive_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_max_pool3d:
  kind: structured
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: "(input: Array, output_size: Ints, return_indices: bool = False)"
  meta: nn.pooling.adaptive_max_pool
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool3d:
  kind: structured
  summary: nn.adaptive_max_pool3d with its indices.
  signature: "(self: Array, output_size: Ints)"
  meta: nn.pooling.adaptive_max_pool
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool3d_backward:
  kind: structured
  summary: The gradient of the input of adaptive_max_pool3d.
  signature: "(grad_output: Array, self: Array, indices: Array)"
  meta: nn.unpooling.adaptive_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_avg_pool1d:
  kind: structured
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: "(input: Array, output_size: Ints)"
  meta: nn.pooling.adaptive_avg_pool
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool1d: (self, output_size)

aten.adaptive_avg_pool1d_backward:
  kind: structured
  summary: The gradient of the input of adaptive_avg_pool1d.
  signature: "(grad_output: Array, self: Array)"
  meta: nn.pooling.adaptive_avg_pool_backward
  dispatch: {CPU: nn.separable.impl}

nn.adaptive_avg_pool2d:
  kind: structured
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: "(input: Array, output_size: Ints)"
  meta: nn.pooling.adaptive_avg_pool
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool2d: (self, output_size)

aten.adaptive_avg_pool2d_backward:
  kind: structured
  summary: The gradient of the input of adaptive_avg_pool2d.
  signature: "(grad_output: Array, self: Array)"
  meta: nn.pooling.adaptive_avg_pool_backward
  dispatch: {CPU: nn.separable.impl}
  aliases: [aten._adaptive_avg_pool2d_backward]

nn.adaptive_avg_pool3d:
  kind: structured
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: "(input: Array, output_size: Ints)"
  meta: nn.pooling.adaptive_avg_pool
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool3d: (self, output_size)

aten.adaptive_avg_pool3d_backward:
  kind: structured
  summary: The gradient of the input of adaptive_avg_pool3d.
  signature: "(grad_output: Array, self: Array)"
  meta: nn.pooling.adaptive_avg_pool_backward
  dispatch: {CPU: nn.separable.impl}
  aliases: [aten._adaptive_avg_pool3d_backward]

nn.fractional_max_pool2d:
  kind: structured
  summary: The greatest values of windows at random, nearly even, steps.
  signature: >-
    (input: Array, kernel_size: Ints, output_size: Ints = None, output_ratio: Any = None,
    return_indices: bool = False, _random_samples: Array = None, *, rng: Generator = None)
  tags: [random]
  meta: nn.pooling.fractional_by_ratio
  dispatch: {CPU: nn.pooling.fractional_impl}

aten.fractional_max_pool2d:
  kind: structured
  summary: nn.fractional_max_pool2d with its indices; random_samples is (N, C, 2).
  signature: "(self: Array, kernel_size: Ints, output_size: Ints, random_samples: Array)"
  meta: nn.pooling.fractional
  dispatch: {CPU: nn.pooling.fractional_impl}

aten.fractional_max_pool2d_backward:
  kind: structured
  summary: The gradient of the input of fractional_max_pool2d.
  signature: "(grad_output: Array, self: Array, kernel_size: Ints, output_size: Ints, indices: Array)"
  meta: nn.unpooling.fractional_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.fractional_max_pool3d:
  kind: structured
  summary: The greatest values of windows at random, nearly even, steps.
  signature: >-
    (input: Array, kernel_size: Ints, output_size: Ints = None, output_ratio: Any = None,
    return_indices: bool = False, _random_samples: Array = None, *, rng: Generator = None)
  tags: [random]
  meta: nn.pooling.fractional_by_ratio
  dispatch: {CPU: nn.pooling.fractional_impl}

aten.fractional_max_pool3d:
  kind: structured
  summary: nn.fractional_max_pool3d with its indices; random_samples is (N, C, 3).
  signature: "(self: Array, kernel_size: Ints, output_size: Ints, random_samples: Array)"
  meta: nn.pooling.fractional
  dispatch: {CPU: nn.pooling.fractional_impl}

aten.fractional_max_pool3d_backward:
  kind: structured
  summary: The gradient of the input of fractional_max_pool3d.
  signature: "(grad_output: Array, self: Array, kernel_size: Ints, output_size: Ints, indices: Array)"
  meta: nn.unpooling.fractional_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool1d:
  kind: structured
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: >-
    (input: Array, indices: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0,
    output_size: Ints = None)
  meta: nn.unpooling.unpool_by_window
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool2d:
  kind: structured
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: >-
    (input: Array, indices: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0,
    output_size: Ints = None)
  meta: nn.unpooling.unpool_by_window
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool2d:
  kind: structured
  summary: nn.max_unpool2d to a given size.
  signature: "(self: Array, indices: Array, output_size: Ints)"
  meta: nn.unpooling.unpool
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool2d_backward:
  kind: structured
  summary: The gradient of the input of max_unpool2d.
  signature: "(grad_output: Array, self: Array, indices: Array, output_size: Ints)"
  meta: nn.unpooling.unpool_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool3d:
  kind: structured
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: >-
    (input: Array, indices: Array, kernel_size: Ints, stride: Ints = None, padding: Ints = 0,
    output_size: Ints = None)
  meta: nn.unpooling.unpool_by_window
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool3d:
  kind: structured
  summary: nn.max_unpool3d to a given size.
  signature: "(self: Array, indices: Array, output_size: Ints, stride: Ints, padding: Ints)"
  meta: nn.unpooling.unpool
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool3d_backward:
  kind: structured
  summary: The gradient of the input of max_unpool3d.
  signature: "(grad_output: Array, self: Array, indices: Array, output_size: Ints, stride: Ints, padding: Ints)"
  meta: nn.unpooling.unpool_backward
  dispatch: {CPU: nn.unpooling.impl}

# ---- Padding, resampling and patches ---------------------------------------------------------------------

nn.pad:
  kind: structured
  summary: Pads or crops the last axes; pad has a pair of amounts for each, from the last axis back.
  signature: "(input: Array, pad: Ints, mode: str = 'constant', value: Scalar = None)"
  meta: nn.padding.pad
  dispatch: {CPU: nn.padding.impl}

aten.constant_pad_nd:
  kind: structured
  summary: nn.pad with a constant. With the amounts negated it is its own gradient.
  signature: "(self: Array, pad: Ints, value: Scalar = 0)"
  meta: nn.padding.pad
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad1d:
  kind: structured
  summary: nn.pad in mode 'reflect'.
  signature: "(self: Array, padding: Ints)"
  meta: nn.padding.aten_pad
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad1d_backward:
  kind: structured
  summary: The gradient of the input of reflection_pad1d.
  signature: "(grad_output: Array, self: Array, padding: Ints)"
  meta: nn.padding.pad_backward
  dispatch: {CPU: nn.separable.impl}

aten.reflection_pad2d:
  kind: structured
  summary: nn.pad in mode 'reflect'.
  signature: "(self: Array, padding: Ints)"
  meta: nn.padding.aten_pad
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad2d_backward:
  kind: structured
  summary: The gradient of the input of reflection_pad2d.
  signature: "(grad_output: Array, self: Array, padding: Ints)"
  meta: nn.padding.pad_backward
  dispatch: {CPU: nn.separable.impl}

aten.reflection_pad3d:
  kind: structured
  summary: nn.pad in mode 'reflect'.
  signature: "(self: Array, padding: Ints)"
  meta: nn.padding.aten_pad
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad3d_backward:
  kind: structured
  summary: The gradient of the input of reflection_pad3d.
  signature: "(grad_output: Array, self: Array, padding: Ints)"
  meta: nn.padding.pad_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad1d:
  kind: structured
  summary: nn.pad in mode 'replicate'.
  signature: "(self: Array, padding: Ints)"
  meta: nn.padding.aten_pad
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad1d_backward:
  kind: structured
  summary: The gradient of the input of replication_pad1d.
  signature: "(grad_output: Array, self: Array, padding: Ints)"
  meta: nn.padding.pad_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad2d:
  kind: structured
  summary: nn.pad in mode 'replicate'.
  signature: "(self: Array, padding: Ints)"
  meta: nn.padding.aten_pad
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad2d_backward:
  kind: structured
  summary: The gradient of the input of replication_pad2d.
  signature: "(grad_output: Array, self: Array, padding: Ints)"
  meta: nn.padding.pad_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad3d:
  kind: structured
  summary: nn.pad in mode 'replicate'.
  signature: "(self: Array, padding: Ints)"
  meta: nn.padding.aten_pad
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad3d_backward:
  kind: structured
  summary: The gradient of the input of replication_pad3d.
  signature: "(grad_output: Array, self: Array, padding: Ints)"
  meta: nn.padding.pad_backward
  dispatch: {CPU: nn.separable.impl}

nn.interpolate:
  kind: structured
  summary: Resamples the axes after the batch and the channels.
  signature: >-
    (input: Array, size: Ints = None, scale_factor: Any = None, mode: str = 'nearest', align_corners: bool = None,
    recompute_scale_factor: bool = None, antialias: bool = False)
  meta: nn.resampling.interpolate
  dispatch: {CPU: nn.resampling.impl}

nn.interpolate_backward:
  kind: structured
  summary: The gradient of the input of interpolate, in any mode.
  signature: >-
    (grad_output: Array, input: Array, size: Ints = None, scale_factor: Any = None, mode: str = 'nearest',
    align_corners: bool = None, recompute_scale_factor: bool = None, antialias: bool = False)
  meta: nn.resampling.interpolate_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest1d:
  kind: structured
  summary: nn.interpolate in mode 'nearest'.
  signature: "(self: Array, output_size: Ints, scales: float = None)"
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest1d_backward:
  kind: structured
  summary: The gradient of the input of upsample_nearest1d.
  signature: "(grad_output: Array, output_size: Ints, input_size: Ints, scales: float = None)"
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest2d:
  kind: structured
  summary: nn.interpolate in mode 'nearest'.
  signature: "(self: Array, output_size: Ints, scales_h: float = None, scales_w: float = None)"
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest2d_backward:
  kind: structured
  summary: The gradient of the input of upsample_nearest2d.
  signature: "(grad_output: Array, output_size: Ints, input_size: Ints, scales_h: float = None, scales_w: float = None)"
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest3d:
  kind: structured
  summary: nn.interpolate in mode 'nearest'.
  signature: "(self: Array, output_size: Ints, scales_d: float = None, scales_h: float = None, scales_w: float = None)"
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest3d_backward:
  kind: structured
  summary: The gradient of the input of upsample_nearest3d.
  signature: >-
    (grad_output: Array, output_size: Ints, input_size: Ints, scales_d: float = None, scales_h: float = None,
    scales_w: float = None)
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_linear1d:
  kind: structured
  summary: nn.interpolate in mode 'linear'.
  signature: "(self: Array, output_size: Ints, align_corners: bool, scales: float = None)"
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_linear1d_backward:
  kind: structured
  summary: The gradient of the input of upsample_linear1d.
  signature: "(grad_output: Array, output_size: Ints, input_size: Ints, align_corners: bool, scales: float = None)"
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_bilinear2d:
  kind: structured
  summary: nn.interpolate in mode 'bilinear'.
  signature: "(self: Array, output_size: Ints, align_corners: bool, scales_h: float = None, scales_w: float = None)"
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_bilinear2d_backward:
  kind: structured
  summary: The gradient of the input of upsample_bilinear2d.
  signature: >-
    (grad_output: Array, output_size: Ints, input_size: Ints, align_corners: bool, scales_h: float = None,
    scales_w: float = None)
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_bicubic2d:
  kind: structured
  summary: nn.interpolate in mode 'bicubic'.
  signature: "(self: Array, output_size: Ints, align_corners: bool, scales_h: float = None, scales_w: float = None)"
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_bicubic2d_backward:
  kind: structured
  summary: The gradient of the input of upsample_bicubic2d.
  signature: >-
    (grad_output: Array, output_size: Ints, input_size: Ints, align_corners: bool, scales_h: float = None,
    scales_w: float = None)
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_trilinear3d:
  kind: structured
  summary: nn.interpolate in mode 'trilinear'.
  signature: >-
    (self: Array, output_size: Ints, align_corners: bool, scales_d: float = None, scales_h: float = None,
    scales_w: float = None)
  meta: nn.resampling.upsample
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_trilinear3d_backward:
  kind: structured
  summary: The gradient of the input of upsample_trilinear3d.
  signature: >-
    (grad_output: Array, output_size: Ints, input_size: Ints, align_corners: bool, scales_d: float = None,
    scales_h: float = None, scales_w: float = None)
  meta: nn.resampling.upsample_backward
  dispatch: {CPU: nn.separable.impl}

nn.unfold:
  kind: structured
  summary: The patches of each image, as the columns of a matrix.
  signature: "(input: Array, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1)"
  meta: nn.patches.unfold
  dispatch: {CPU: nn.patches.unfold_impl}

aten.im2col:
  kind: structured
  summary: nn.unfold.
  signature: "(self: Array, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints)"
  meta: nn.patches.unfold
  dispatch: {CPU: nn.patches.unfold_impl}

aten.col2im_backward:
  kind: structured
  summary: The gradient of the input of col2im.
  signature: "(grad_output: Array, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints)"
  meta: nn.patches.unfold
  dispatch: {CPU: nn.patches.unfold_impl}

nn.fold:
  kind: structured
  summary: Images that are the sums of overlapping patches; the adjoint of unfold.
  signature: >-
    (input: Array, output_size: Ints, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1)
  meta: nn.patches.fold
  dispatch: {CPU: nn.patches.fold_impl}

aten.col2im:
  kind: structured
  summary: nn.fold.
  signature: "(self: Array, output_size: Ints, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints)"
  meta: nn.patches.fold
  dispatch: {CPU: nn.patches.fold_impl}

aten.im2col_backward:
  kind: structured
  summary: The gradient of the input of im2col.
  signature: "(grad_output: Array, input_size: Ints, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints)"
  meta: nn.patches.fold
  dispatch: {CPU: nn.patches.fold_impl}

# ---- Layers ----------------------------------------------------------------------------------------------

nn.conv1d:
  kind: structured
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: >-
    (input: Array, weight: Array, bias: Array = None, stride: Ints = 1, padding: Ints = 0, dilation: Ints = 1,
    groups: int = 1)
  meta: nn.convolution.conv
  dispatch: {CPU: nn.convolution.impl}

nn.conv2d:
  kind: structured
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: >-
    (input: Array, weight: Array, bias: Array = None, stride: Ints = 1, padding: Ints = 0, dilation: Ints = 1,
    groups: int = 1)
  meta: nn.convolution.conv
  dispatch: {CPU: nn.convolution.impl}

nn.conv3d:
  kind: structured
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: >-
    (input: Array, weight: Array, bias: Array = None, stride: Ints = 1, padding: Ints = 0, dilation: Ints = 1,
    groups: int = 1)
  meta: nn.convolution.conv
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose1d:
  kind: structured
  summary: The adjoint of conv1d, with weight (channels, filters / groups, *kernel).
  signature: >-
    (input: Array, weight: Array, bias: Array = None, stride: Ints = 1, padding: Ints = 0, output_padding: Ints = 0,
    groups: int = 1, dilation: Ints = 1)
  meta: nn.convolution.conv_transpose
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose2d:
  kind: structured
  summary: The adjoint of conv2d, with weight (channels, filters / groups, *kernel).
  signature: >-
    (input: Array, weight: Array, bias: Array = None, stride: Ints = 1, padding: Ints = 0, output_padding: Ints = 0,
    groups: int = 1, dilation: Ints = 1)
  meta: nn.convolution.conv_transpose
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose3d:
  kind: structured
  summary: The adjoint of conv3d, with weight (channels, filters / groups, *kernel).
  signature: >-
    (input: Array, weight: Array, bias: Array = None, stride: Ints = 1, padding: Ints = 0, output_padding: Ints = 0,
    groups: int = 1, dilation: Ints = 1)
  meta: nn.convolution.conv_transpose
  dispatch: {CPU: nn.convolution.impl}

aten.convolution:
  kind: structured
  summary: Any convolution of one to three dimensions.
  signature: >-
    (input: Array, weight: Array, bias: Array, stride: Ints, padding: Ints, dilation: Ints, transposed: bool,
    output_padding: Ints, groups: int)
  meta: nn.convolution.convolution
  dispatch: {CPU: nn.convolution.impl}

aten.convolution_backward:
  kind: structured
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: >-
    (grad_output: Array, input: Array, weight: Array, bias_sizes: Ints, stride: Ints, padding: Ints, dilation: Ints,
    transposed: bool, output_padding: Ints, groups: int, output_mask: Any)
  meta: nn.convolution.gradients
  dispatch: {CPU: nn.convolution.backward}

aten.thnn_conv2d:
  kind: structured
  summary: nn.conv2d without groups or dilation.
  signature: "(self: Array, weight: Array, kernel_size: Ints, bias: Array = None, stride: Ints = 1, padding: Ints = 0)"
  meta: nn.convolution.with_kernel_size
  dispatch: {CPU: nn.convolution.impl}

aten.thnn_conv2d_forward:
  kind: structured
  summary: thnn_conv2d, and two empty buffers.
  signature: "(self: Array, weight: Array, kernel_size: Ints, bias: Array, stride: Ints, padding: Ints)"
  meta: nn.convolution.with_kernel_size
  dispatch: {CPU: nn.convolution.impl}

aten.slow_conv3d:
  kind: structured
  summary: nn.conv3d without groups or dilation.
  signature: "(self: Array, weight: Array, kernel_size: Ints, bias: Array = None, stride: Ints = 1, padding: Ints = 0)"
  meta: nn.convolution.with_kernel_size
  dispatch: {CPU: nn.convolution.impl}
  aliases: [aten.slow_conv3d_forward]

aten.slow_conv_transpose2d:
  kind: structured
  summary: nn.conv_transpose2d without groups.
  signature: >-
    (self: Array, weight: Array, kernel_size: Ints, bias: Array = None, stride: Ints = 1, padding: Ints = 0,
    output_padding: Ints = 0, dilation: Ints = 1)
  meta: nn.convolution.with_kernel_size
  dispatch: {CPU: nn.convolution.impl}

aten.slow_conv_transpose3d:
  kind: structured
  summary: nn.conv_transpose3d without groups.
  signature: >-
    (self: Array, weight: Array, kernel_size: Ints, bias: Array = None, stride: Ints = 1, padding: Ints = 0,
    output_padding: Ints = 0, dilation: Ints = 1)
  meta: nn.convolution.with_kernel_size
  dispatch: {CPU: nn.convolution.impl}

aten.thnn_conv_depthwise2d:
  kind: structured
  summary: nn.conv2d with a group per channel.
  signature: >-
    (self: Array, weight: Array, kernel_size: Ints, bias: Array = None, stride: Ints = 1, padding: Ints = 0,
    dilation: Ints = 1)
  meta: nn.convolution.with_kernel_size
  dispatch: {CPU: nn.convolution.impl}
  aliases: [aten.thnn_conv_depthwise2d_forward]

nn.linear:
  kind: structured
  summary: input @ weight.T + bias.
  signature: "(input: Array, weight: Array, bias: Array = None)"
  meta: nn.convolution.linear
  dispatch: {CPU: nn.convolution.linear_impl}
  aliases: [aten.linear]

aten.linear_backward:
  kind: structured
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: "(self: Array, grad_output: Array, weight: Array, output_mask: Any)"
  meta: nn.convolution.linear_backward
  dispatch: {CPU: nn.convolution.linear_backward_impl}

nn.batch_norm:
  kind: structured
  summary: Normalises each channel. Training uses the batch's statistics, and updates the running ones in place.
  signature: >-
    (input: Array, running_mean: Written[Array], running_var: Written[Array], weight: Array = None,
    bias: Array = None, training: bool = False, momentum: float = 0.1, eps: float = 1e-05)
  meta: nn.normalisation.batch_norm
  dispatch: {CPU: nn.normalisation.impl}

aten.native_batch_norm:
  kind: structured
  summary: nn.batch_norm, with the batch's mean and inverse deviation; those are empty outside training.
  signature: >-
    (input: Array, weight: Array, bias: Array, running_mean: Written[Array], running_var: Written[Array],
    training: bool, momentum: float, eps: float)
  meta: nn.normalisation.native_batch_norm
  dispatch: {CPU: nn.normalisation.impl}

aten.native_batch_norm_backward:
  kind: structured
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: >-
    (grad_out: Array, input: Array, weight: Array, running_mean: Array, running_var: Array, save_mean: Array,
    save_invstd: Array, train: bool, eps: float, output_mask: Any)
  meta: nn.normalisation.native_batch_norm_backward
  dispatch: {CPU: nn.normalisation.backward}

aten.batch_norm_elemt:
  kind: structured
  summary: (input - mean) * invstd * weight + bias, by channel. As in ATen, eps is not used.
  signature: "(input: Array, weight: Array, bias: Array, mean: Array, invstd: Array, eps: float)"
  meta: nn.normalisation.batch_norm_elemt
  dispatch: {CPU: nn.normalisation.impl}

_normalise:
  kind: elementwise
  summary: The elementwise step of batch_norm.
  signature: (x, mean, scale, bias, /)
  <<: *nn
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  dispatch: {CPU: [{dtypes: float, formula: normalise}]}

_normalise_backward:
  kind: elementwise
  summary: The elementwise step of batch_norm's gradient.
  signature: (gradient, x, mean, mean_gradient, slope, scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter, parameter -> T
  parameters: 4
  dispatch: {CPU: [{dtypes: float, formula: normalise_backward}]}

nn.embedding_bag:
  kind: structured
  summary: The sum, mean or maximum of the rows of weight that each bag names.
  signature: >-
    (input: Array, weight: Written[Array], offsets: Array = None, max_norm: float = None, norm_type: float = 2,
    scale_grad_by_freq: bool = False, mode: str = 'mean', sparse: bool = False, per_sample_weights: Array = None,
    include_last_offset: bool = False, padding_idx: int = None)
  meta: nn.embedding.embedding_bag
  dispatch: {CPU: nn.embedding.impl}

aten._embedding_bag:
  kind: structured
  summary: nn.embedding_bag, with each index's bag, the bags' sizes, and the rows of the maxima.
  signature: >-
    (weight: Array, indices: Array, offsets: Array, scale_grad_by_freq: bool = False, mode: int = 0,
    sparse: bool = False, per_sample_weights: Array = None, include_last_offset: bool = False, padding_idx: int = -1)
  meta: nn.embedding.aten_embedding_bag
  dispatch: {CPU: nn.embedding.impl}

aten._embedding_bag_dense_backward:
  kind: structured
  summary: The gradient of the weight of _embedding_bag.
  signature: >-
    (grad: Array, indices: Array, offset2bag: Array, bag_size: Array, maximum_indices: Array, num_weights: int,
    scale_grad_by_freq: bool, mode: int, per_sample_weights: Array, padding_idx: int = -1)
  meta: nn.embedding.dense_backward
  dispatch: {CPU: nn.embedding.dense_backward_impl}

aten._embedding_bag_per_sample_weights_backward:
  kind: structured
  summary: The gradient of the per_sample_weights of _embedding_bag.
  signature: >-
    (grad: Array, weight: Array, indices: Array, offsets: Array, offset2bag: Array, mode: int, padding_idx: int = -1)
  meta: nn.embedding.weights_backward
  dispatch: {CPU: nn.embedding.weights_backward_impl}

# ---- Layers of a transformer -----------------------------------------------------------------------------

nn.layer_norm:
  kind: structured
  summary: Give the last axes of each sample mean 0 and variance 1, then apply the weight and the bias.
  signature: "(input: Array, normalized_shape: Ints, weight: Array = None, bias: Array = None, eps: float = 1e-05)"
  meta: nn.sample_norms.layer_norm
  dispatch: {CPU: nn.sample_norms.impl}

aten.native_layer_norm:
  kind: structured
  summary: Return nn.layer_norm, and each sample's mean and inverse deviation.
  signature: "(input: Array, normalized_shape: Ints, weight: Array, bias: Array, eps: float)"
  meta: nn.sample_norms.layer_norm
  dispatch: {CPU: nn.sample_norms.impl}

aten.native_layer_norm_backward:
  kind: structured
  summary: Return the gradients of the input, the weight and the bias; None where output_mask is false.
  signature: >-
    (grad_out: Array, input: Array, normalized_shape: Ints, mean: Array, rstd: Array, weight: Array, bias: Array,
    output_mask: Any)
  meta: nn.sample_norms.layer_norm_backward
  dispatch: {CPU: nn.sample_norms.backward}

nn.rms_norm:
  kind: structured
  summary: Divide the last axes of each sample by their root mean square, then apply the weight.
  signature: "(input: Array, normalized_shape: Ints, weight: Array = None, eps: float = None)"
  meta: nn.sample_norms.rms_norm
  dispatch: {CPU: nn.sample_norms.impl}

aten._fused_rms_norm:
  kind: structured
  summary: Return nn.rms_norm, and each sample's inverse root mean square.
  signature: "(input: Array, normalized_shape: Ints, weight: Array, eps: float)"
  meta: nn.sample_norms.rms_norm
  dispatch: {CPU: nn.sample_norms.impl}

aten._fused_rms_norm_backward:
  kind: structured
  summary: Return the gradients of the input and the weight; None where output_mask is false.
  signature: "(grad_out: Array, input: Array, normalized_shape: Ints, rstd: Array, weight: Array, output_mask: Any)"
  meta: nn.sample_norms.rms_norm_backward
  dispatch: {CPU: nn.sample_norms.backward}

nn.group_norm:
  kind: structured
  summary: Give each group of a sample's channels mean 0 and variance 1, then apply the weight and the bias.
  signature: "(input: Array, num_groups: int, weight: Array = None, bias: Array = None, eps: float = 1e-05)"
  meta: nn.sample_norms.group_norm
  dispatch: {CPU: nn.sample_norms.impl}

aten.native_group_norm:
  kind: structured
  summary: Return nn.group_norm, and each group's mean and inverse deviation.
  signature: "(input: Array, weight: Array, bias: Array, N: int, C: int, HxW: int, group: int, eps: float)"
  meta: nn.sample_norms.native_group_norm
  dispatch: {CPU: nn.sample_norms.impl}

aten.native_group_norm_backward:
  kind: structured
  summary: Return the gradients of the input, the weight and the bias; None where output_mask is false.
  signature: >-
    (grad_out: Array, input: Array, mean: Array, rstd: Array, weight: Array, N: int, C: int, HxW: int, group: int,
    output_mask: Any)
  meta: nn.sample_norms.group_norm_backward
  dispatch: {CPU: nn.sample_norms.backward}

nn.normalize:
  kind: structured
  summary: Divide by the p-norm along dim, or by eps if that is larger.
  signature: "(input: Array, p: float = 2.0, dim: Axes = 1, eps: float = 1e-12, out=None)"
  tags: [normalization]
  meta: nn.sample_norms.normalize
  dispatch: {CPU: nn.sample_norms.normalize_impl}

nn.embedding:
  kind: structured
  summary: Return the row of weight that each index names.
  signature: >-
    (input: Array, weight: Written[Array], padding_idx: int = None, max_norm: float = None, norm_type: float = 2.0,
    scale_grad_by_freq: bool = False, sparse: bool = False)
  meta: nn.embedding.embedding
  dispatch: {CPU: nn.embedding.embedding_impl}

nn.one_hot:
  kind: structured
  summary: Add an axis of classes, with 1 at each label and 0 elsewhere. By default the largest label is the last.
  signature: "(tensor: Array, num_classes: int = -1)"
  tags: [dynamic_shape]
  meta: nn.embedding.one_hot
  dispatch: {CPU: nn.embedding.one_hot_impl}

nn.dropout:
  kind: composite
  summary: Zero each element with probability p, and divide the others by 1 - p. Outside training, return the input.
  signature: >-
    (input: Written[Array], p: float = 0.5, training: bool = True, inplace: bool = False, *, rng: Generator = None)
  tags: [random]
  composite: nn.dropout.dropout

_dropout:
  kind: structured
  summary: Do dropout in training.
  signature: "(input: Array, rate: float, boost: float, rng: Generator)"
  tags: [random]
  meta: nn.dropout.meta
  dispatch: {CPU: nn.dropout.impl}

nn.scaled_dot_product_attention:
  kind: structured
  summary: Return softmax(scale * query @ key.mT + attn_mask) @ value. A mask of bools is true where a key is seen.
  signature: >-
    (query: Array, key: Array, value: Array, attn_mask: Array = None, dropout_p: float = 0.0, is_causal: bool = False,
    scale: float = None, enable_gqa: bool = False, *, rng: Generator = None)
  tags: [random]
  meta: nn.attention.meta
  dispatch: {CPU: nn.attention.impl}

# ---- Methods of elementwise ops: each function gets the op first ----------------------------------------

_reduce:
  kind: structured
  summary: Fold an array along axes with the op, as NumPy's ufuncs do.
  as_numpy: reduce
  signature: >-
    (array: Array, axis: Axes = 0, dtype: DType = None, out=None, keepdims: bool = False, initial: Scalar = ...,
    where: Operand = True)
  tags: [reduction]
  meta: reductions.methods.reduce_meta
  dispatch: {CPU: reductions.folds.fold}

_accumulate:
  kind: structured
  summary: Fold an array along an axis with the op and keep each step, as NumPy's ufuncs do.
  as_numpy: reduce
  signature: "(array: Array, axis: Axis = 0, dtype: DType = None, out=None)"
  tags: [scan]
  meta: reductions.methods.accumulate_meta
  dispatch: {CPU: reductions.extremes.fill}

_reduceat:
  kind: structured
  summary: Fold segments of an axis with the op, as NumPy's ufuncs do.
  as_numpy: reduce
  signature: "(array: Array, indices: Array, axis: Axis = 0, dtype: DType = None, out=None)"
  meta: reductions.methods.reduceat_meta
  dispatch: {CPU: reductions.methods.reduceat}

_outer:
  kind: composite
  summary: Apply the op to every pair of an element of A and one of B, as NumPy's ufuncs do.
  as_numpy: outer
  signature: "(A: Operand, B: Operand, /, **keywords)"
  composite: elementwise.methods.outer

_at:
  kind: composite
  summary: Apply the op in place at a[indices], once for each time that an element is named, as NumPy's ufuncs do.
  as_numpy: at
  signature: "(a: Written[Array], indices: Index, b: Operand = None, /)"
  tags: [lookup]
  cost: heavy
  composite: elementwise.methods.at
