# Every op of the engine is declared here, once. docs/adding-an-op.md describes the keys, and codegen/schema.py
# checks them when the engine is built.

# ---- Arithmetic ------------------------------------------------------------------------------------------

add:
  summary: The sum x1 + alpha * x2.
  signature: (x1, x2, /, *, alpha=1)
  meta: binary
  adapter: elementwise.overloads.add
  aten:
    add: (self, other, *, alpha=1)
  fallback: numpy.add
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_or}
      - {dtypes: integer, formula: add, lanes: unsigned, at: true}
      - {dtypes: float, formula: add, at: true}
      - {dtypes: complex, formula: complex_add}

_add:
  summary: add with an alpha other than 1.
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: bool, formula: add_scaled_bool}
      - {dtypes: integer, formula: add_scaled, lanes: unsigned}
      - {dtypes: float, formula: add_scaled}
      - {dtypes: complex, formula: complex_add_scaled, errstate: derived}

subtract:
  summary: The difference x1 - alpha * x2.
  signature: (x1, x2, /, *, alpha=1)
  meta: binary
  adapter: elementwise.overloads.subtract
  aliases: [sub]
  aten:
    sub: (self, other, *, alpha=1)
    subtract: (self, other, *, alpha=1)
  fallback: numpy.subtract
  dispatch:
    CPU:
      - {dtypes: integer, formula: subtract, lanes: unsigned, at: true}
      - {dtypes: float, formula: subtract, at: true}
      - {dtypes: complex, formula: complex_subtract}

_subtract:
  summary: subtract with an alpha other than 1.
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: integer, formula: subtract_scaled, lanes: unsigned}
      - {dtypes: float, formula: subtract_scaled}
      - {dtypes: complex, formula: complex_subtract_scaled, errstate: derived}

multiply:
  summary: The product x1 * x2.
  meta: binary
  aliases: [mul]
  aten: [mul, multiply]
  fallback: numpy.multiply
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_and}
      - {dtypes: integer, formula: multiply, lanes: unsigned, at: true}
      - {dtypes: float, formula: multiply, at: true}
      - {dtypes: complex, formula: complex_multiply, errstate: derived}

divide:
  summary: The quotient x1 / x2; with rounding_mode "trunc" or "floor", rounded to an integer that way.
  signature: (x1, x2, /, *, rounding_mode=None)
  meta: binary
  promotion: floating
  adapter: elementwise.overloads.divide
  aliases: [true_divide, div]
  aten:
    div: (self, other, *, rounding_mode=None)
    divide: (self, other, *, rounding_mode=None)
    true_divide: (self, other)
  fallback: numpy.divide
  dispatch:
    CPU:
      - {dtypes: float, formula: divide, at: true}
      - {dtypes: complex, formula: complex_divide, errstate: derived}

negative:
  summary: The negation -x.
  meta: unary
  promotion: common
  aliases: [neg]
  aten: [neg, negative]
  fallback: numpy.negative
  dispatch:
    CPU:
      - {dtypes: integer, formula: negative, lanes: unsigned}
      - {dtypes: float, formula: negative}
      - {dtypes: [complex32, complex], formula: complex_negative}

positive:
  summary: A copy, +x.
  meta: unary
  promotion: common
  fallback: numpy.positive
  dispatch:
    CPU:
      - {dtypes: [number, complex64], formula: identity, lanes: unsigned}
      - {dtypes: complex128, formula: complex_identity}

conjugate:
  summary: The complex conjugate.
  meta: unary
  aliases: [conj, conj_physical]
  aten: [conj, conj_physical]
  fallback: numpy.conjugate
  dispatch:
    CPU:
      - {dtypes: number, formula: identity, lanes: unsigned}
      - {dtypes: [complex32, complex], formula: conjugate}

absolute:
  summary: The magnitude |x|. That of a signed dtype's lowest integer wraps to itself.
  meta: unary
  aliases: [abs]
  aten: [abs, absolute]
  fallback: numpy.absolute
  dispatch:
    CPU:
      - {dtypes: bool, formula: same}
      - {dtypes: signed, formula: absolute}
      - {dtypes: unsigned, formula: identity, lanes: unsigned}
      - {dtypes: [float8_e5m2, float8_e4m3fn, float], formula: clear_sign, lanes: unsigned}
      - {dtypes: [complex32, complex], formula: hypot, types: T -> real, errstate: derived}

fabs:
  summary: The magnitude |x|, as a float.
  meta: unary_float
  fallback: numpy.fabs
  dispatch:
    CPU:
      - {dtypes: float, formula: clear_sign, lanes: unsigned}

sign:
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
  summary: The square x * x.
  meta: unary
  aten: [square]
  fallback: numpy.square
  dispatch:
    CPU:
      - {dtypes: integer, formula: square, lanes: unsigned}
      - {dtypes: float, formula: square}
      - {dtypes: complex, formula: complex_square, errstate: derived}

reciprocal:
  summary: 1 / x. For integers it is an integer, and so 0 unless x is 1 or -1.
  meta: unary
  fallback: numpy.reciprocal
  dispatch:
    CPU:
      - {dtypes: integer, formula: integer_reciprocal}
      - {dtypes: float, formula: reciprocal}
      - {dtypes: complex, formula: complex_reciprocal, errstate: derived}

aten.reciprocal:
  summary: 1 / x, as a float for integers too.
  signature: (self)
  meta: unary_float
  dispatch:
    CPU:
      - {dtypes: float, formula: reciprocal}
      - {dtypes: complex, formula: complex_reciprocal, errstate: derived}

sqrt:
  summary: The square root, correctly rounded for floats.
  meta: unary_float
  cost: moderate
  aten: [sqrt]
  fallback: numpy.sqrt
  dispatch:
    CPU:
      - {dtypes: float, formula: square_root}
      - {dtypes: complex, formula: complex_sqrt, errstate: derived}

rsqrt:
  summary: 1 / sqrt(x).
  meta: unary_float
  cost: moderate
  aten: [rsqrt]
  dispatch:
    CPU:
      - {dtypes: float, formula: reciprocal_root}
      - {dtypes: complex, formula: complex_reciprocal_root, errstate: derived}

addcmul:
  summary: x + value * tensor1 * tensor2.
  signature: (x, /, tensor1, tensor2, *, value=1)
  meta: ternary
  adapter: elementwise.overloads.addcmul
  aten:
    addcmul: (self, tensor1, tensor2, *, value=1)
  dispatch:
    CPU:
      - {dtypes: integer, formula: add_product, lanes: unsigned}
      - {dtypes: float, formula: add_product}
      - {dtypes: complex, formula: complex_add_scaled, errstate: derived}

_addcmul:
  summary: addcmul with a value.
  signature: (x, tensor1, tensor2, value, /)
  meta: ternary
  types: T, T, T, T -> T
  dispatch:
    CPU:
      - {dtypes: integer, formula: add_scaled_product, lanes: unsigned}
      - {dtypes: float, formula: add_scaled_product}
      - {dtypes: complex, formula: complex_add_scaled_product, errstate: derived}

addcdiv:
  summary: x + value * tensor1 / tensor2.
  signature: (x, /, tensor1, tensor2, *, value=1)
  meta: ternary
  promotion: floating
  adapter: elementwise.overloads.addcdiv
  aten:
    addcdiv: (self, tensor1, tensor2, *, value=1)
  dispatch:
    CPU:
      - {dtypes: float, formula: add_quotient}
      - {dtypes: complex, formula: complex_add_quotient, errstate: derived}

_addcdiv:
  summary: addcdiv with a value.
  signature: (x, tensor1, tensor2, value, /)
  meta: ternary
  types: T, T, T, T -> T
  promotion: floating
  dispatch:
    CPU:
      - {dtypes: float, formula: add_scaled_quotient}
      - {dtypes: complex, formula: complex_add_scaled_quotient, errstate: derived}

lerp:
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
  summary: Degrees in radians.
  meta: unary_float
  aten: [deg2rad]
  fallback: numpy.deg2rad
  dispatch:
    CPU:
      - {dtypes: float, formula: to_radians}

rad2deg:
  summary: Radians in degrees.
  meta: unary_float
  aten: [rad2deg]
  fallback: numpy.rad2deg
  dispatch:
    CPU:
      - {dtypes: float, formula: to_degrees}

radians:
  summary: Degrees in radians. As with NumPy's, bfloat16 gives float32.
  meta: unary_float
  fallback: numpy.radians
  dispatch:
    CPU:
      - {dtypes: [float16, float32, float64], formula: to_radians}

degrees:
  summary: Radians in degrees. As with NumPy's, bfloat16 gives float32.
  meta: unary_float
  fallback: numpy.degrees
  dispatch:
    CPU:
      - {dtypes: [float16, float32, float64], formula: to_degrees}

# ---- Integer division and remainders ---------------------------------------------------------------------

floor_divide:
  summary: The quotient rounded down, x1 // x2.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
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
  summary: The remainder of floor_divide, x1 % x2, which has the sign of x2.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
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
  summary: The remainder of the truncated quotient, which has the sign of x1.
  meta: binary
  promotion: safe
  errstate: derived
  cost: moderate
  aten: [fmod]
  fallback: numpy.fmod
  dispatch:
    CPU:
      - dtypes: integer
        formula: truncated_remainder
        scalar_cases: {when: never_traps, formula: truncated_remainder_by}
      - {dtypes: float, formula: real_fmod}

divmod:
  summary: floor_divide and remainder together.
  meta: binary
  types: T, T -> T, T
  promotion: safe
  errstate: derived
  cost: moderate
  fallback: numpy.divmod
  dispatch:
    CPU:
      - dtypes: integer
        formula: floored_parts
        scalar_cases: {when: never_traps, formula: floored_parts_by}
      - {dtypes: float, formula: real_floored_parts}

gcd:
  summary: The greatest common divisor of |x1| and |x2|.
  meta: binary
  errstate: silent
  cost: heavy
  aten: [gcd]
  fallback: numpy.gcd
  dispatch:
    CPU:
      - {dtypes: [int8, uint8, int16, uint16], formula: gcd, lanes: int32}
      - {dtypes: [int32, uint32, int64, uint64], formula: gcd}

lcm:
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
  summary: Whether x1 == x2.
  meta: comparison
  errstate: silent
  aliases: [eq]
  aten: [eq]
  fallback: numpy.equal
  dispatch:
    CPU:
      - {dtypes: bool, formula: equal_bool}
      - {dtypes: integer, formula: equal, lanes: unsigned}
      - {dtypes: float, formula: equal}
      - {dtypes: int64, formula: equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_equal}

not_equal:
  summary: Whether x1 != x2.
  meta: comparison
  errstate: silent
  aliases: [ne]
  aten: [ne, not_equal]
  fallback: numpy.not_equal
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_xor}
      - {dtypes: integer, formula: not_equal, lanes: unsigned}
      - {dtypes: float, formula: not_equal}
      - {dtypes: int64, formula: not_equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: not_equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_not_equal}

less:
  summary: Whether x1 < x2.
  meta: comparison
  errstate: silent
  aliases: [lt]
  aten: [lt, less]
  fallback: numpy.less
  dispatch:
    CPU:
      - {dtypes: bool, formula: less_bool}
      - {dtypes: number, formula: less}
      - {dtypes: int64, formula: less_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: less_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_less}

less_equal:
  summary: Whether x1 <= x2.
  meta: comparison
  errstate: silent
  aliases: [le]
  aten: [le, less_equal]
  fallback: numpy.less_equal
  dispatch:
    CPU:
      - {dtypes: bool, formula: less_equal_bool}
      - {dtypes: number, formula: less_equal}
      - {dtypes: int64, formula: less_equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: less_equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_less_equal}

greater:
  summary: Whether x1 > x2.
  meta: comparison
  errstate: silent
  aliases: [gt]
  aten: [gt, greater]
  fallback: numpy.greater
  dispatch:
    CPU:
      - {dtypes: bool, formula: greater_bool}
      - {dtypes: number, formula: greater}
      - {dtypes: int64, formula: greater_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: greater_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_greater}

greater_equal:
  summary: Whether x1 >= x2.
  meta: comparison
  errstate: silent
  aliases: [ge]
  aten: [ge, greater_equal]
  fallback: numpy.greater_equal
  dispatch:
    CPU:
      - {dtypes: bool, formula: greater_equal_bool}
      - {dtypes: number, formula: greater_equal}
      - {dtypes: int64, formula: greater_equal_mixed, types: "T, uint64 -> bool"}
      - {dtypes: uint64, formula: greater_equal_mixed, types: "T, int64 -> bool"}
      - {dtypes: complex, formula: complex_greater_equal}

isnan:
  summary: Whether x is NaN.
  meta: predicate
  errstate: silent
  fallback: numpy.isnan
  dispatch:
    CPU:
      - {dtypes: bool, formula: never_bool}
      - {dtypes: integer, formula: never, lanes: unsigned}
      - {dtypes: float, formula: is_nan}
      - {dtypes: complex, formula: complex_is_nan}

isinf:
  summary: Whether x is infinite.
  meta: predicate
  errstate: silent
  fallback: numpy.isinf
  dispatch:
    CPU:
      - {dtypes: bool, formula: never_bool}
      - {dtypes: integer, formula: never, lanes: unsigned}
      - {dtypes: float, formula: is_infinite}
      - {dtypes: complex, formula: complex_is_infinite}

isfinite:
  summary: Whether x is neither infinite nor NaN.
  meta: predicate
  errstate: silent
  fallback: numpy.isfinite
  dispatch:
    CPU:
      - {dtypes: bool, formula: always_bool}
      - {dtypes: integer, formula: always, lanes: unsigned}
      - {dtypes: float, formula: is_finite}
      - {dtypes: complex, formula: complex_is_finite}

isposinf:
  summary: Whether x is +inf.
  signature: (x)
  meta: predicate
  errstate: silent
  aten: [isposinf]
  fallback: numpy.isposinf
  dispatch:
    CPU:
      - {dtypes: bool, formula: never_bool}
      - {dtypes: integer, formula: never, lanes: unsigned}
      - {dtypes: float, formula: is_positive_infinity}

isneginf:
  summary: Whether x is -inf.
  signature: (x)
  meta: predicate
  errstate: silent
  aten: [isneginf]
  fallback: numpy.isneginf
  dispatch:
    CPU:
      - {dtypes: bool, formula: never_bool}
      - {dtypes: integer, formula: never, lanes: unsigned}
      - {dtypes: float, formula: is_negative_infinity}

signbit:
  summary: Whether the sign bit of x is set, as it is in -0.
  meta: predicate
  errstate: silent
  aten: [signbit]
  fallback: numpy.signbit
  dispatch:
    CPU:
      - {dtypes: float, formula: has_sign_bit}

isclose:
  summary: Whether |a - b| <= atol + rtol * |b|, or a and b are the same infinity.
  signature: (a, b, rtol=1e-05, atol=1e-08, equal_nan=False)
  variants: [method]
  composite: elementwise.composites.isclose
  fallback: numpy.isclose
  subok: true

_isclose:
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

# ---- Logic and bits --------------------------------------------------------------------------------------

logical_and:
  summary: Whether both of x1 and x2 are true, that is, not zero.
  meta: comparison
  promotion: logical
  aten: [logical_and]
  fallback: numpy.logical_and
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_and}
      - {dtypes: integer, formula: both_nonzero, lanes: unsigned}

logical_or:
  summary: Whether either of x1 and x2 is true, that is, not zero.
  meta: comparison
  promotion: logical
  aten: [logical_or]
  fallback: numpy.logical_or
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_or}
      - {dtypes: integer, formula: either_nonzero, lanes: unsigned}

logical_xor:
  summary: Whether exactly one of x1 and x2 is true, that is, not zero.
  meta: comparison
  promotion: logical
  aten: [logical_xor]
  fallback: numpy.logical_xor
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_xor}
      - {dtypes: integer, formula: one_nonzero, lanes: unsigned}

logical_not:
  summary: Whether x is zero.
  meta: predicate
  promotion: logical
  aten: [logical_not]
  fallback: numpy.logical_not
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_not}
      - {dtypes: integer, formula: is_zero, lanes: unsigned}

bitwise_and:
  summary: The bits x1 & x2.
  meta: binary
  promotion: safe
  aten: [bitwise_and]
  fallback: numpy.bitwise_and
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_and}
      - {dtypes: integer, formula: bitwise_and, lanes: unsigned}

bitwise_or:
  summary: The bits x1 | x2.
  meta: binary
  promotion: safe
  aten: [bitwise_or]
  fallback: numpy.bitwise_or
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_or}
      - {dtypes: integer, formula: bitwise_or, lanes: unsigned}

bitwise_xor:
  summary: The bits x1 ^ x2.
  meta: binary
  promotion: safe
  aten: [bitwise_xor]
  fallback: numpy.bitwise_xor
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_xor}
      - {dtypes: integer, formula: bitwise_xor, lanes: unsigned}

invert:
  summary: The bits ~x; for bools, not x.
  meta: unary
  aliases: [bitwise_not, bitwise_invert]
  aten: [bitwise_not]
  fallback: numpy.invert
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_not}
      - {dtypes: integer, formula: invert, lanes: unsigned}

left_shift:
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
  summary: The larger of x1 and x2, or NaN if either is.
  meta: binary
  errstate: silent
  aten: [maximum]
  fallback: numpy.maximum
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_or}
      - {dtypes: number, formula: maximum, at: true}
      - {dtypes: complex, formula: complex_maximum}

fmax:
  summary: The larger of x1 and x2, or NaN only if both are.
  meta: binary
  errstate: silent
  aten: [fmax]
  fallback: numpy.fmax
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_or}
      - {dtypes: integer, formula: maximum, at: true}
      - {dtypes: float, formula: maximum_number, at: true}
      - {dtypes: complex, formula: complex_maximum_number}

minimum:
  summary: The smaller of x1 and x2, or NaN if either is.
  meta: binary
  errstate: silent
  aten: [minimum]
  fallback: numpy.minimum
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_and}
      - {dtypes: number, formula: minimum, at: true}
      - {dtypes: complex, formula: complex_minimum}

fmin:
  summary: The smaller of x1 and x2, or NaN only if both are.
  meta: binary
  errstate: silent
  aten: [fmin]
  fallback: numpy.fmin
  dispatch:
    CPU:
      - {dtypes: bool, formula: logical_and}
      - {dtypes: integer, formula: minimum, at: true}
      - {dtypes: float, formula: minimum_number, at: true}
      - {dtypes: complex, formula: complex_minimum_number}

clip:
  summary: a, limited to [a_min, a_max]. None is no limit, and a_max wins if the limits cross.
  signature: (a, a_min=None, a_max=None, *, min=None, max=None)
  meta: ternary
  promotion: bounds
  errstate: silent
  adapter: elementwise.overloads.clip
  aliases: [clamp]
  aten:
    clamp: (self, min=None, max=None)
    clip: (self, min=None, max=None)
  fallback: numpy.clip
  dispatch:
    CPU:
      - {dtypes: bool, formula: clip_bool}
      - {dtypes: number, formula: clip}
      - {dtypes: complex, formula: complex_clip}

clamp_min:
  summary: x, raised to at least min.
  signature: (x, /, min, *, out=None)
  composite: elementwise.composites.clamp_min
  variants: [inplace, method]
  aten:
    clamp_min: (self, min, *, out=None)

clamp_max:
  summary: x, lowered to at most max.
  signature: (x, /, max, *, out=None)
  composite: elementwise.composites.clamp_max
  variants: [inplace, method]
  aten:
    clamp_max: (self, max, *, out=None)

where:
  summary: x where the condition holds and y elsewhere. With the condition alone, NumPy's nonzero.
  signature: (condition, x=None, y=None, /)
  meta: ternary
  types: bool, T, T -> T
  promotion: select
  adapter: elementwise.overloads.where
  subok: false
  variants: []
  fallback: numpy.where
  dispatch:
    CPU:
      - {dtypes: bool, formula: choose_bool}
      - {dtypes: [number, complex64], formula: choose, lanes: unsigned}
      - {dtypes: complex128, formula: complex_choose}

heaviside:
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
  summary: x with NaN, +inf and -inf replaced; the infinities by default with the largest finite numbers.
  signature: (x, copy=True, nan=0.0, posinf=None, neginf=None)
  composite: elementwise.composites.nan_to_num
  fallback: numpy.nan_to_num
  subok: true

aten.nan_to_num:
  summary: nan_to_num without the copy argument.
  signature: (self, nan=None, posinf=None, neginf=None, *, out=None)
  composite: elementwise.composites.aten_nan_to_num
  variants: [inplace]

_nan_to_num:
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

# ---- Rounding, and the parts of a float ------------------------------------------------------------------

rint:
  summary: The nearest integer; a tie goes to the even one.
  meta: unary_float
  errstate: silent
  fallback: numpy.rint
  dispatch:
    CPU:
      - {dtypes: float, formula: round_nearest}
      - {dtypes: complex, formula: complex_round_nearest}

floor:
  summary: x rounded down to an integer.
  meta: unary
  errstate: silent
  aten: [floor]
  fallback: numpy.floor
  dispatch:
    CPU:
      - {dtypes: bool, formula: same}
      - {dtypes: integer, formula: identity, lanes: unsigned}
      - {dtypes: float, formula: round_down}

ceil:
  summary: x rounded up to an integer.
  meta: unary
  errstate: silent
  aten: [ceil]
  fallback: numpy.ceil
  dispatch:
    CPU:
      - {dtypes: bool, formula: same}
      - {dtypes: integer, formula: identity, lanes: unsigned}
      - {dtypes: float, formula: round_up}

trunc:
  summary: x rounded towards zero to an integer.
  meta: unary
  errstate: silent
  aliases: [fix]
  aten: [trunc, fix]
  fallback: numpy.trunc
  dispatch:
    CPU:
      - {dtypes: bool, formula: same}
      - {dtypes: integer, formula: identity, lanes: unsigned}
      - {dtypes: float, formula: round_to_zero}

round:
  summary: a rounded to that many decimals; a tie goes to the even digit.
  signature: (a, decimals=0, out=None)
  composite: elementwise.composites.round
  variants: [inplace, method]
  aliases: [around]
  aten:
    round: (self, *, decimals=0, out=None)
  fallback: numpy.round
  subok: true

_round:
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
  summary: x - trunc(x).
  meta: unary_float
  errstate: derived
  aten: [frac]
  dispatch:
    CPU:
      - {dtypes: float, formula: fraction}

modf:
  summary: The fractional and the whole part of x, both with its sign.
  meta: unary_float
  types: T -> T, T
  errstate: silent
  fallback: numpy.modf
  dispatch:
    CPU:
      - {dtypes: float, formula: split_fraction}

frexp:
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
  summary: x1 * 2**x2 for an integer x2, rounded once.
  meta: binary_float
  errstate: derived
  fallback: numpy.ldexp
  dispatch:
    CPU:
      - {dtypes: float, formula: ldexp, types: "T, int32 -> T"}
      - {dtypes: float, formula: ldexp, types: "T, int64 -> T"}

aten.ldexp:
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
  summary: The magnitude of x1 with the sign of x2.
  meta: binary_float
  aten: [copysign]
  fallback: numpy.copysign
  dispatch:
    CPU:
      - {dtypes: float, formula: copysign}

nextafter:
  summary: The next float after x1 in the direction of x2.
  meta: binary_float
  aten: [nextafter]
  fallback: numpy.nextafter
  dispatch:
    CPU:
      - {dtypes: bfloat16, formula: next_after_bfloat16, lanes: unsigned}
      - {dtypes: [float16, float32, float64], formula: next_after, lanes: unsigned}

spacing:
  summary: The distance from x to the next float.
  meta: unary_float
  fallback: numpy.spacing
  dispatch:
    CPU:
      - {dtypes: bfloat16, formula: spacing_bfloat16}
      - {dtypes: float16, formula: spacing_float16, errstate: derived}
      - {dtypes: [float32, float64], formula: spacing}

# ---- Elementary functions --------------------------------------------------------------------------------

exp:
  summary: The exponential e**x.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [exp]
  fallback: numpy.exp
  dispatch:
    CPU:
      - {dtypes: float, formula: exp, errstate: decaying, ordinary: exp_is_normal}
      - {dtypes: complex, formula: complex_exp}

exp2:
  summary: 2**x.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [exp2]
  fallback: numpy.exp2
  dispatch:
    CPU:
      - {dtypes: float, formula: exp2, errstate: decaying, ordinary: exp2_is_normal}
      - {dtypes: complex, formula: complex_exp2}

expm1:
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
  summary: The natural logarithm.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [log]
  fallback: numpy.log
  dispatch:
    CPU:
      - {dtypes: float, formula: log, ordinary: is_positive_normal}
      - {dtypes: complex, formula: complex_log}

log2:
  summary: The logarithm to base 2.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [log2]
  fallback: numpy.log2
  dispatch:
    CPU:
      - {dtypes: float, formula: log2, ordinary: is_positive_normal}
      - {dtypes: complex, formula: complex_log2}

log10:
  summary: The logarithm to base 10.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [log10]
  fallback: numpy.log10
  dispatch:
    CPU:
      - {dtypes: float, formula: log10, ordinary: is_positive_normal}
      - {dtypes: complex, formula: complex_log10}

log1p:
  summary: log(1 + x), accurate near 0.
  meta: unary_float
  errstate: pole
  cost: moderate
  aten: [log1p]
  fallback: numpy.log1p
  dispatch:
    CPU:
      - {dtypes: float, formula: log1p}
      - {dtypes: complex, formula: complex_log1p}

logaddexp:
  summary: log(exp(x1) + exp(x2)), without overflow.
  meta: binary_float
  errstate: silent
  cost: heavy
  aten: [logaddexp]
  fallback: numpy.logaddexp
  dispatch:
    CPU:
      - {dtypes: float, formula: logaddexp}

logaddexp2:
  summary: log2(2**x1 + 2**x2), without overflow.
  meta: binary_float
  errstate: silent
  cost: heavy
  aten: [logaddexp2]
  fallback: numpy.logaddexp2
  dispatch:
    CPU:
      - {dtypes: float, formula: logaddexp2}

power:
  summary: x1**x2. Integers have no negative powers.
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
        scalar_cases: &plain_powers
          - {when: is_two, formula: power_two}
          - {when: is_half, formula: power_half}
          - {when: is_minus_one, formula: power_minus_one}
      - {dtypes: complex, formula: complex_power}

float_power:
  summary: x1**x2, in float64 or complex128. As with NumPy's, bfloat16 stays bfloat16.
  meta: binary_float
  errstate: derived
  cost: moderate
  aten:
    float_power: (self, exponent)
  fallback: numpy.float_power
  dispatch:
    CPU:
      - {dtypes: [bfloat16, float64], formula: power, scalar_cases: *plain_powers}
      - {dtypes: complex128, formula: complex_power}

cbrt:
  summary: The real cube root.
  meta: unary_float
  errstate: silent
  cost: moderate
  fallback: numpy.cbrt
  dispatch:
    CPU:
      - {dtypes: float, formula: cbrt}

hypot:
  summary: sqrt(x1**2 + x2**2), without overflow or underflow on the way.
  meta: binary_float
  errstate: derived
  cost: moderate
  aten: [hypot]
  fallback: numpy.hypot
  dispatch:
    CPU:
      - {dtypes: float, formula: hypot}

sin:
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
  summary: The inverse tangent, in radians.
  meta: unary_float
  errstate: pole
  cost: moderate
  aliases: [atan]
  aten: [arctan, atan]
  fallback: numpy.arctan
  dispatch:
    CPU:
      - {dtypes: float, formula: atan}
      - {dtypes: complex, formula: complex_atan}

arctan2:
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
  summary: The hyperbolic sine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [sinh]
  fallback: numpy.sinh
  dispatch:
    CPU:
      - {dtypes: float, formula: sinh}
      - {dtypes: complex, formula: complex_sinh}

cosh:
  summary: The hyperbolic cosine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aten: [cosh]
  fallback: numpy.cosh
  dispatch:
    CPU:
      - {dtypes: float, formula: cosh}
      - {dtypes: complex, formula: complex_cosh}

tanh:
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
  summary: The inverse hyperbolic sine.
  meta: unary_float
  errstate: derived
  cost: moderate
  aliases: [asinh]
  aten: [arcsinh, asinh]
  fallback: numpy.arcsinh
  dispatch:
    CPU:
      - {dtypes: float, formula: asinh}
      - {dtypes: complex, formula: complex_asinh}

arccosh:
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
  summary: The real part, as a view.
  signature: (val)
  composite: elementwise.composites.real

imag:
  summary: The imaginary part, as a view where val is complex.
  signature: (val)
  composite: elementwise.composites.imag

angle:
  summary: The argument of z, in [-pi, pi], or in degrees.
  signature: (z, deg=False)
  composite: elementwise.composites.angle
  fallback: numpy.angle
  subok: true

aten.angle:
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
  summary: x cast to another dtype.
  signature: (x, dtype, /, *, copy=True, device=None)
  composite: elementwise.composites.astype
  fallback: numpy.astype
  subok: true

copyto:
  summary: Copies src, broadcast and cast, into dst.
  signature: (dst, src, casting='same_kind', where=True)
  composite: elementwise.composites.copyto
  fallback: numpy.copyto
  subok: true

_copyto:
  summary: The kernel of copyto. The iterator does the casting.
  meta: unary
  promotion: cast
  dispatch: &copy
    CPU:
      - {dtypes: bool, formula: same}
      - {dtypes: [number, complex64], formula: identity, lanes: unsigned}
      - {dtypes: complex128, formula: complex_identity}

_astype:
  summary: The kernel of astype.
  meta: unary
  promotion: cast
  dispatch: *copy

# ---- Special functions -----------------------------------------------------------------------------------

sigmoid:
  summary: The logistic function 1 / (1 + exp(-x)).
  <<: &special {meta: unary_float, promotion: floating, errstate: silent, cost: moderate}
  aliases: [special.expit]
  aten: [sigmoid]
  fallback: scipy.special.expit
  dispatch:
    CPU:
      - {dtypes: float, formula: sigmoid}
      - {dtypes: complex, formula: complex_sigmoid}

logit:
  summary: log(x / (1 - x)), with x first clamped to [eps, 1 - eps] if eps is given.
  signature: (x, /, eps=None)
  <<: *special
  meta: binary_float
  types: T, parameter -> T
  parameters: 1
  adapter: elementwise.special.logit
  aten:
    logit: (self, eps=None)
  dispatch:
    CPU:
      - {dtypes: float, formula: logit_clamped}

special.logit:
  summary: log(x / (1 - x)), the inverse of expit; eps is that of `logit`.
  signature: (x, /, *, eps=None)
  <<: *special
  adapter: elementwise.special.logit
  variants: []
  fallback: scipy.special.logit
  dispatch:
    CPU:
      - {dtypes: float, formula: logit}

special.log_expit:
  summary: The logarithm of expit, accurate in both tails.
  <<: *special
  variants: []
  fallback: scipy.special.log_expit
  dispatch:
    CPU:
      - {dtypes: float, formula: log_expit}

special.entr:
  summary: The entropy term -x log x; 0 at 0 and -inf below.
  <<: *special
  variants: []
  aten: [special_entr]
  fallback: scipy.special.entr
  dispatch:
    CPU:
      - {dtypes: float, formula: entr}

xlogy:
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
  summary: The error function.
  <<: *special
  aliases: [special.erf]
  aten: [erf, special_erf]
  fallback: scipy.special.erf
  dispatch:
    CPU:
      - {dtypes: float, formula: erf}

erfc:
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
  summary: exp(x**2) * erfc(x).
  <<: *special
  cost: heavy
  variants: []
  aten: [special_erfcx]
  fallback: scipy.special.erfcx
  dispatch:
    CPU:
      - {dtypes: float, formula: erfcx}

erfinv:
  summary: The inverse of erf.
  <<: *special
  aliases: [special.erfinv]
  aten: [erfinv, special_erfinv]
  fallback: scipy.special.erfinv
  dispatch:
    CPU:
      - {dtypes: float, formula: erfinv}

special.erfcinv:
  summary: The inverse of erfc.
  <<: *special
  variants: []
  fallback: scipy.special.erfcinv
  dispatch:
    CPU:
      - {dtypes: float, formula: erfcinv}

special.ndtr:
  summary: The distribution function of the standard normal distribution.
  <<: *special
  cost: heavy
  variants: []
  fallback: scipy.special.ndtr
  dispatch:
    CPU:
      - {dtypes: float, formula: ndtr}

special.log_ndtr:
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
  summary: The inverse of ndtr.
  <<: *special
  variants: []
  aten: [special_ndtri]
  fallback: scipy.special.ndtri
  dispatch:
    CPU:
      - {dtypes: float, formula: ndtri}

sinc:
  summary: sin(pi x) / (pi x); exactly 0 at every integer but 0.
  signature: (x)
  <<: *special
  aliases: [special.sinc]
  aten: [sinc]
  fallback: numpy.sinc
  dispatch:
    CPU:
      - {dtypes: float, formula: sinc}
      - {dtypes: complex, formula: complex_sinc}

special.gamma:
  summary: The gamma function.
  <<: *special
  cost: heavy
  variants: []
  fallback: scipy.special.gamma
  dispatch:
    CPU:
      - {dtypes: float, formula: gamma}

lgamma:
  summary: The logarithm of the absolute value of gamma; inf at -inf, as in C.
  <<: *special
  aten: [lgamma, special_gammaln]
  dispatch:
    CPU:
      - {dtypes: float, formula: lgamma}

special.gammaln:
  summary: The logarithm of the absolute value of gamma; -inf at -inf, as in SciPy.
  <<: *special
  variants: []
  fallback: scipy.special.gammaln
  dispatch:
    CPU:
      - {dtypes: float, formula: gammaln}

digamma:
  summary: The derivative of log gamma.
  <<: *special
  aliases: [special.digamma, special.psi]
  aten: [digamma]
  fallback: scipy.special.digamma
  dispatch:
    CPU:
      - {dtypes: float, formula: digamma}

polygamma:
  summary: The n-th derivative of digamma; NaN unless n is a whole number and not negative.
  signature: (n, x)
  <<: *special
  meta: binary_float
  cost: heavy
  variants: []
  aliases: [special.polygamma]
  dispatch:
    CPU:
      - {dtypes: float, formula: polygamma}

aten.polygamma:
  summary: polygamma of one order, which must not be negative.
  signature: (n, self, *, out=None)
  composite: elementwise.special.aten_polygamma

igamma:
  summary: The regularised lower incomplete gamma function P(x1, x2).
  <<: *special
  meta: binary_float
  cost: heavy
  aliases: [special.gammainc]
  aten: [igamma]
  fallback: scipy.special.gammainc
  dispatch:
    CPU:
      - {dtypes: float, formula: gammainc}

igammac:
  summary: The regularised upper incomplete gamma function Q(x1, x2) = 1 - P(x1, x2).
  <<: *special
  meta: binary_float
  cost: heavy
  aliases: [special.gammaincc]
  aten: [igammac]
  fallback: scipy.special.gammaincc
  dispatch:
    CPU:
      - {dtypes: float, formula: gammaincc}

i0:
  summary: The modified Bessel function of the first kind of order 0.
  signature: (x)
  <<: *special
  cost: heavy
  aten: [i0]
  fallback: numpy.i0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i0}

special.i0:
  summary: The modified Bessel function of the first kind of order 0.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_modified_bessel_i0]
  fallback: scipy.special.i0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i0}

special.i1:
  summary: The modified Bessel function of the first kind of order 1.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_i1, special_modified_bessel_i1]
  fallback: scipy.special.i1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i1}

special.i0e:
  summary: exp(-abs(x)) * i0(x).
  <<: *special
  variants: []
  aten: [special_i0e]
  fallback: scipy.special.i0e
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i0e}

special.i1e:
  summary: exp(-abs(x)) * i1(x).
  <<: *special
  variants: []
  aten: [special_i1e]
  fallback: scipy.special.i1e
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_i1e}

special.j0:
  summary: The Bessel function of the first kind of order 0.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_j0]
  fallback: scipy.special.j0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_j0}

special.j1:
  summary: The Bessel function of the first kind of order 1.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_j1]
  fallback: scipy.special.j1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_j1}

special.y0:
  summary: The Bessel function of the second kind of order 0.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_y0]
  fallback: scipy.special.y0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_y0}

special.y1:
  summary: The Bessel function of the second kind of order 1.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_bessel_y1]
  fallback: scipy.special.y1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_y1}

special.k0:
  summary: The modified Bessel function of the second kind of order 0.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_modified_bessel_k0]
  fallback: scipy.special.k0
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k0}

special.k1:
  summary: The modified Bessel function of the second kind of order 1.
  <<: *special
  cost: heavy
  variants: []
  aten: [special_modified_bessel_k1]
  fallback: scipy.special.k1
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k1}

special.k0e:
  summary: exp(x) * k0(x).
  <<: *special
  variants: []
  fallback: scipy.special.k0e
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k0e}

special.k1e:
  summary: exp(x) * k1(x).
  <<: *special
  variants: []
  fallback: scipy.special.k1e
  dispatch:
    CPU:
      - {dtypes: float, formula: bessel_k1e}

kaiser:
  summary: The symmetric Kaiser window of M samples.
  signature: (M, beta)
  meta: elementwise.special.kaiser_meta
  dispatch:
    CPU: elementwise.special.kaiser

aten.kaiser_window:
  summary: The Kaiser window, periodic unless told otherwise.
  signature: (window_length, periodic=True, beta=12.0, *, dtype=None, device=None)
  meta: elementwise.special.kaiser_window_meta
  dispatch:
    CPU: elementwise.special.kaiser

_kaiser:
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
  summary: e**x - 1, accurate near 0.
  <<: *special
  variants: []
  fallback: scipy.special.expm1
  dispatch:
    CPU:
      - {dtypes: float, formula: expm1}

special.log1p:
  summary: log(1 + x), accurate near 0.
  <<: *special
  variants: []
  fallback: scipy.special.log1p
  dispatch:
    CPU:
      - {dtypes: float, formula: log1p}

special.exp2:
  summary: 2**x.
  <<: *special
  variants: []
  fallback: scipy.special.exp2
  dispatch:
    CPU:
      - {dtypes: float, formula: exp2}

special.cbrt:
  summary: The cube root.
  <<: *special
  variants: []
  fallback: scipy.special.cbrt
  dispatch:
    CPU:
      - {dtypes: float, formula: cbrt}

# ---- Reductions ----------------------------------------------------------------------------------------

sum:
  summary: The sum of the items. Floats are summed at least as accurately as pairwise, along every axis.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.sum_meta
  shortcut: reductions.folds.sum_shortcut
  fallback: numpy.sum
  dispatch: {CPU: reductions.folds.fold}

nansum:
  summary: The sum of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  variants: [method]
  meta: reductions.folds.nansum_meta
  shortcut: reductions.folds.nansum_plan
  fallback: numpy.nansum
  dispatch: {CPU: reductions.folds.fold}

prod:
  summary: The product of the items.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.prod_meta
  shortcut: reductions.folds.prod_plan
  fallback: numpy.prod
  dispatch: {CPU: reductions.folds.fold}

nanprod:
  summary: The product of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.nanprod_meta
  fallback: numpy.nanprod
  dispatch: {CPU: reductions.folds.fold}

min:
  summary: The least item, or NaN if there is one.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.min_meta
  shortcut: reductions.folds.min_plan
  aliases: [amin]
  fallback: numpy.min
  dispatch: {CPU: reductions.folds.fold}

max:
  summary: The greatest item, or NaN if there is one.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.max_meta
  shortcut: reductions.folds.max_plan
  aliases: [amax]
  fallback: numpy.max
  dispatch: {CPU: reductions.folds.fold}

nanmin:
  summary: The least item that is not NaN.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.nanmin_meta
  shortcut: reductions.folds.nanmin_plan
  fallback: numpy.nanmin
  dispatch: {CPU: reductions.folds.nan_extreme}

nanmax:
  summary: The greatest item that is not NaN.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.nanmax_meta
  shortcut: reductions.folds.nanmax_plan
  fallback: numpy.nanmax
  dispatch: {CPU: reductions.folds.nan_extreme}

any:
  summary: Whether any item is true.
  signature: (a, axis=None, out=None, keepdims=False, *, where=True)
  meta: reductions.folds.any_meta
  shortcut: reductions.folds.any_plan
  fallback: numpy.any
  dispatch: {CPU: reductions.folds.fold}

all:
  summary: Whether every item is true.
  signature: (a, axis=None, out=None, keepdims=False, *, where=True)
  meta: reductions.folds.all_meta
  shortcut: reductions.folds.all_plan
  fallback: numpy.all
  dispatch: {CPU: reductions.folds.fold}

count_nonzero:
  summary: How many items are not zero.
  signature: (a, axis=None, *, keepdims=False)
  variants: [method]
  meta: reductions.folds.count_nonzero_meta
  shortcut: reductions.folds.count_plan
  fallback: numpy.count_nonzero
  dispatch: {CPU: reductions.folds.fold}

mean:
  summary: The arithmetic mean.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, *, where=True)
  meta: reductions.moments.mean_meta
  shortcut: reductions.moments.mean_plan
  fallback: numpy.mean
  dispatch: {CPU: reductions.moments.mean}

nanmean:
  summary: The mean of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, *, where=True)
  variants: [method]
  meta: reductions.moments.nanmean_meta
  shortcut: reductions.moments.nanmean_plan
  fallback: numpy.nanmean
  dispatch: {CPU: reductions.moments.mean}

var:
  summary: The sum of squared distances from the mean, over n - ddof.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.var_meta
  shortcut: reductions.moments.var_plan
  fallback: numpy.var
  dispatch: {CPU: reductions.moments.spread}

std:
  summary: The square root of the variance.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.std_meta
  shortcut: reductions.moments.std_plan
  fallback: numpy.std
  dispatch: {CPU: reductions.moments.spread}

nanvar:
  summary: The variance of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.nanvar_meta
  shortcut: reductions.moments.nanvar_plan
  fallback: numpy.nanvar
  dispatch: {CPU: reductions.moments.spread}

nanstd:
  summary: The standard deviation of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.nanstd_meta
  shortcut: reductions.moments.nanstd_plan
  fallback: numpy.nanstd
  dispatch: {CPU: reductions.moments.spread}

argmin:
  summary: The index of the first least item, or of the first NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.argmin_meta
  shortcut: reductions.extremes.argmin_plan
  fallback: numpy.argmin
  dispatch: {CPU: reductions.extremes.search}

argmax:
  summary: The index of the first greatest item, or of the first NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.argmax_meta
  shortcut: reductions.extremes.argmax_plan
  fallback: numpy.argmax
  dispatch: {CPU: reductions.extremes.search}

nanargmin:
  summary: The index of the first least item that is not NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.nanargmin_meta
  shortcut: reductions.extremes.nanargmin_plan
  fallback: numpy.nanargmin
  dispatch: {CPU: reductions.extremes.nan_search}

nanargmax:
  summary: The index of the first greatest item that is not NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.nanargmax_meta
  shortcut: reductions.extremes.nanargmax_plan
  fallback: numpy.nanargmax
  dispatch: {CPU: reductions.extremes.nan_search}

ptp:
  summary: The greatest item minus the least.
  signature: (a, axis=None, out=None, keepdims=False)
  meta: reductions.extremes.ptp_meta
  fallback: numpy.ptp
  dispatch: {CPU: reductions.extremes.ptp}

aminmax:
  summary: The least and the greatest item, found in one pass.
  signature: (a, dim=None, keepdim=None, *, axis=None, keepdims=None)
  variants: [method]
  meta: reductions.extremes.aminmax_meta
  aten:
    aminmax: (self, *, dim=None, keepdim=False)
  dispatch: {CPU: reductions.extremes.aminmax}

_min:
  summary: The least items along a dimension, and their indices.
  signature: (x, dim, keepdim)
  meta: reductions.extremes.min_with_indices_meta
  dispatch: {CPU: reductions.extremes.search}

_max:
  summary: The greatest items along a dimension, and their indices.
  signature: (x, dim, keepdim)
  meta: reductions.extremes.max_with_indices_meta
  dispatch: {CPU: reductions.extremes.search}

linalg.vector_norm:
  summary: The norm of order `ord` of the items along some axes.
  signature: (x, /, *, axis=None, keepdims=False, ord=2)
  meta: reductions.norms.vector_norm_meta
  shortcut: reductions.norms.euclidean_plan
  fallback: numpy.linalg.vector_norm
  dispatch: {CPU: reductions.norms.vector_norm}

aten.linalg_vector_norm:
  summary: The norm of order `ord` of the items along some dimensions.
  signature: (self, ord=2, dim=None, keepdim=False, *, dtype=None)
  meta: reductions.norms.aten_vector_norm_meta
  dispatch: {CPU: reductions.norms.vector_norm}

renorm:
  summary: x, with each slice along a dimension whose p-norm exceeds maxnorm scaled down to it.
  signature: (x, p, dim=None, maxnorm=None, *, axis=None)
  meta: reductions.norms.renorm_meta
  variants: [inplace, method]
  aten:
    renorm: (self, p, dim, maxnorm)
  dispatch: {CPU: reductions.norms.renorm}

special.logsumexp:
  summary: log(sum(b * exp(a))), without overflow.
  signature: (a, axis=None, b=None, keepdims=False, return_sign=False)
  meta: reductions.log_sums.logsumexp_meta
  shortcut: reductions.log_sums.logsumexp_plan
  fallback: scipy.special.logsumexp
  dispatch: {CPU: reductions.log_sums.logsumexp}

special.softmax:
  summary: exp(x) over its sum along the axes, without overflow.
  signature: (x, axis=None)
  meta: reductions.log_sums.softmax_meta
  fallback: scipy.special.softmax
  dispatch: {CPU: reductions.log_sums.softmax}

special.log_softmax:
  summary: The logarithm of softmax, without underflow.
  signature: (x, axis=None)
  meta: reductions.log_sums.log_softmax_meta
  fallback: scipy.special.log_softmax
  dispatch: {CPU: reductions.log_sums.log_softmax}

aten._log_softmax:
  summary: log_softmax along a dimension; with half_to_float, a reduced float gives float32.
  signature: (self, dim, half_to_float)
  meta: reductions.log_sums.aten_log_softmax_meta
  dispatch: {CPU: reductions.log_sums.log_softmax}

logsumexp:
  summary: log(sum(exp(self))) along some dimensions, without overflow.
  signature: (self, dim=None, keepdim=None, *, axis=None, keepdims=None, out=None)
  variants: [method]
  composite: reductions.aten.logsumexp
  aten:
    logsumexp: (self, dim, keepdim=False, *, out=None)

softmax:
  summary: exp(self) over its sum along a dimension.
  signature: (self, dim=None, *, axis=None, out=None)
  variants: [method]
  composite: reductions.aten.softmax

log_softmax:
  summary: The logarithm of softmax along a dimension.
  signature: (self, dim=None, *, axis=None, out=None)
  variants: [method]
  composite: reductions.aten.log_softmax

# ---- Scans ---------------------------------------------------------------------------------------------

cumsum:
  summary: The running sums. Each is the exact sum rounded, or nearly so.
  signature: (a, axis=None, dtype=None, out=None)
  meta: reductions.scans.cumsum_meta
  shortcut: reductions.scans.cumsum_plan
  fallback: numpy.cumsum
  dispatch: {CPU: reductions.scans.running_total}

cumprod:
  summary: The running products.
  signature: (a, axis=None, dtype=None, out=None)
  meta: reductions.scans.cumprod_meta
  shortcut: reductions.scans.cumprod_plan
  fallback: numpy.cumprod
  dispatch: {CPU: reductions.scans.running_total}

nancumsum:
  summary: The running sums, with NaN taken as 0.
  signature: (a, axis=None, dtype=None, out=None)
  meta: reductions.scans.nancumsum_meta
  fallback: numpy.nancumsum
  dispatch: {CPU: reductions.scans.running_total}

nancumprod:
  summary: The running products, with NaN taken as 1.
  signature: (a, axis=None, dtype=None, out=None)
  meta: reductions.scans.nancumprod_meta
  fallback: numpy.nancumprod
  dispatch: {CPU: reductions.scans.running_total}

cumulative_sum:
  summary: The running sums along one axis, from 0 if include_initial.
  signature: (x, /, *, axis=None, dtype=None, out=None, include_initial=False)
  meta: reductions.scans.cumulative_sum_meta
  fallback: numpy.cumulative_sum
  dispatch: {CPU: reductions.scans.running_total}

cumulative_prod:
  summary: The running products along one axis, from 1 if include_initial.
  signature: (x, /, *, axis=None, dtype=None, out=None, include_initial=False)
  meta: reductions.scans.cumulative_prod_meta
  fallback: numpy.cumulative_prod
  dispatch: {CPU: reductions.scans.running_total}

cummin:
  summary: The least item so far, and the last index at which it stood.
  signature: (x, dim=None, *, axis=None)
  variants: [method]
  meta: reductions.scans.cummin_meta
  aten:
    cummin: (self, dim)
  dispatch: {CPU: reductions.extremes.search}

cummax:
  summary: The greatest item so far, and the last index at which it stood.
  signature: (x, dim=None, *, axis=None)
  variants: [method]
  meta: reductions.scans.cummax_meta
  aten:
    cummax: (self, dim)
  dispatch: {CPU: reductions.extremes.search}

logcumsumexp:
  summary: The logarithms of the running sums of exp(x), without overflow.
  signature: (x, dim=None, *, axis=None)
  variants: [method]
  meta: reductions.scans.logcumsumexp_meta
  aten:
    logcumsumexp: (self, dim)
    _logcumsumexp: (self, dim)
  dispatch: {CPU: reductions.extremes.search}

diff:
  summary: The n-th differences of neighbours along an axis.
  signature: (a, n=1, axis=-1, prepend=None, append=None, *, out=None)
  variants: [method]
  composite: reductions.scans.diff
  fallback: numpy.diff

# ---- ATen's overloads of reductions and scans ----------------------------------------------------------

aten.sum:
  summary: The sum along some dimensions, or along all.
  signature: (self, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: reductions.aten.sum

aten.nansum:
  summary: The sum, without NaN, along some dimensions, or along all.
  signature: (self, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: reductions.aten.nansum

aten.prod:
  summary: The product along some dimensions, or along all.
  signature: (self, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: reductions.aten.prod

aten.mean:
  summary: The mean along some dimensions, or along all.
  signature: (self, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: reductions.aten.mean

aten.var:
  summary: The variance, which divides by n - 1 unless told otherwise.
  signature: (self, dim=None, unbiased=None, keepdim=False, *, correction=None, out=None)
  composite: reductions.aten.var

aten.std:
  summary: The standard deviation, which divides by n - 1 unless told otherwise.
  signature: (self, dim=None, unbiased=None, keepdim=False, *, correction=None, out=None)
  composite: reductions.aten.std

aten.amin:
  summary: The least item along some dimensions, or along all.
  signature: (self, dim=(), keepdim=False, *, out=None)
  composite: reductions.aten.amin

aten.min:
  summary: The least item; with a dimension, the least along it and their indices; with two arrays, their minimum.
  signature: (self, other=None, keepdim=False, *, dim=None, out=None)
  composite: reductions.aten.min

aten.argmin:
  summary: The index of the first least item.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: reductions.aten.argmin

aten.amax:
  summary: The greatest item along some dimensions, or along all.
  signature: (self, dim=(), keepdim=False, *, out=None)
  composite: reductions.aten.amax

aten.max:
  summary: The greatest item; with a dimension, the greatest along it and their indices; with two arrays, their maximum.
  signature: (self, other=None, keepdim=False, *, dim=None, out=None)
  composite: reductions.aten.max

aten.argmax:
  summary: The index of the first greatest item.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: reductions.aten.argmax

aten.all:
  summary: Whether every item is true.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: reductions.aten.all

aten.any:
  summary: Whether any item is true.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: reductions.aten.any

aten.cumsum:
  summary: The running sums along a dimension.
  signature: (self, dim, *, dtype=None, out=None)
  composite: reductions.aten.cumsum
  aliases: [aten._cumsum]
  variants: [inplace]

aten.cumprod:
  summary: The running products along a dimension.
  signature: (self, dim, *, dtype=None, out=None)
  composite: reductions.aten.cumprod
  aliases: [aten._cumprod]
  variants: [inplace]

aten.diff:
  summary: The n-th differences of neighbours along a dimension.
  signature: (self, n=1, dim=-1, prepend=None, append=None, *, out=None)
  composite: reductions.aten.diff

aten.norm:
  summary: The p-norm of the items along some dimensions.
  signature: (self, p=2, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: reductions.aten.norm

aten.frobenius_norm:
  summary: The 2-norm of the items along one or two dimensions.
  signature: (self, dim, keepdim=False, *, out=None)
  composite: reductions.aten.frobenius_norm

# ---- Elementwise steps of reductions -------------------------------------------------------------------

_counts:
  summary: Whether an item is selected and, if NaN is skipped, a number.
  signature: (x, selected, skip_nan, /)
  meta: ternary
  types: T, bool, bool -> bool
  parameters: 2
  dispatch:
    CPU:
      - {dtypes: float, formula: counts}
      - {dtypes: complex, formula: complex_counts}

_fill_skipped:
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
  summary: The squared distance of x from the mean, or 0 for an item that does not count.
  signature: (x, mean, selected, skip_nan, /)
  meta: ternary
  types: T, T, bool, bool -> real
  parameters: 2
  dispatch:
    CPU:
      - {dtypes: float64, formula: squared_distance}
      - {dtypes: complex128, formula: complex_squared_distance}

_magnitude_to_the:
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
  summary: x, or -inf where the weight is 0.
  signature: (x, weight, /)
  meta: ternary
  types: T, T -> T
  promotion: safe
  dispatch:
    CPU:
      - {dtypes: float64, formula: weighted_exponent}

_weighted_term:
  summary: weight * exp(x - top), either for the items that equal top or for the others.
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
  summary: A sorted copy, with NaN last. Every kind is stable.
  signature: (a, axis=-1, kind=None, order=None, *, stable=None)
  direct: sorting.direct.sort
  meta: sorting.sorting.sort_meta
  dispatch: {CPU: sorting.sorting.sort}
  fallback: numpy.sort

argsort:
  summary: The indices that would sort the array. Every kind is stable.
  signature: (a, axis=-1, kind=None, order=None, *, stable=None)
  direct: sorting.direct.argsort
  meta: sorting.sorting.argsort_meta
  dispatch: {CPU: sorting.sorting.argsort}
  fallback: numpy.argsort

aten.sort:
  summary: The sorted values and their indices. It is always stable.
  signature: (self, dim=-1, descending=False, *, stable=None)
  meta: sorting.sorting.aten_sort_meta
  dispatch: {CPU: sorting.sorting.aten_sort}

msort:
  summary: A copy sorted along the first axis.
  signature: (x, *, out=None)
  variants: [method]
  composite: sorting.sorting.msort
  aten:
    msort: (self, *, out=None)

partition:
  summary: A copy with each kth element in its sorted place, none greater before it and none less after it.
  signature: (a, kth, axis=-1, kind='introselect', order=None)
  direct: sorting.direct.partition
  meta: sorting.sorting.partition_meta
  dispatch: {CPU: sorting.sorting.partition}
  fallback: numpy.partition

argpartition:
  summary: The indices that would partition the array.
  signature: (a, kth, axis=-1, kind='introselect', order=None)
  direct: sorting.direct.argpartition
  meta: sorting.sorting.argpartition_meta
  dispatch: {CPU: sorting.sorting.argpartition}
  fallback: numpy.argpartition

# ---- Order statistics ------------------------------------------------------------------------------------

topk:
  summary: The k largest or smallest values along an axis, best first, and their indices.
  signature: (x, k, dim=None, largest=True, sorted=True, *, axis=None)
  variants: [method]
  direct: sorting.direct.topk
  meta: sorting.selection.topk_meta
  dispatch: {CPU: sorting.selection.topk}
  aten:
    topk: (self, k, dim=-1, largest=True, sorted=True)

kthvalue:
  summary: The k-th smallest value along an axis, counted from 1, and its index.
  signature: (x, k, dim=None, keepdim=None, *, axis=None, keepdims=None)
  variants: [method]
  meta: sorting.selection.kthvalue_meta
  dispatch: {CPU: sorting.selection.pick_one}
  aten:
    kthvalue: (self, k, dim=-1, keepdim=False)

mode:
  summary: The least of the most frequent values along an axis, and its last index.
  signature: (x, dim=None, keepdim=None, *, axis=None, keepdims=None)
  variants: [method]
  meta: sorting.selection.mode_meta
  dispatch: {CPU: sorting.selection.pick_one}
  aten:
    mode: (self, dim=-1, keepdim=False)
    _mode: (self, dim=-1, keepdim=False)

_lower_median:
  summary: The lower middle value along an axis, and its index.
  signature: (x, dim, keepdim, skip_nan)
  meta: sorting.selection.lower_median_meta
  dispatch: {CPU: sorting.selection.pick_one}

aten.median:
  summary: The lower middle value; along an axis, also its index.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: sorting.selection.aten_median

aten.nanmedian:
  summary: The lower middle value of those that are not NaN; along an axis, also its index.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: sorting.selection.aten_nanmedian

median:
  summary: The middle value, or the mean of the middle two.
  signature: (a, axis=None, out=None, overwrite_input=False, keepdims=False)
  variants: [method]
  direct: sorting.direct.median
  meta: sorting.quantiles.median_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.median

quantile:
  summary: The quantiles q, from 0 to 1.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  variants: [method]
  direct: sorting.direct.quantile
  meta: sorting.quantiles.quantile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.quantile

percentile:
  summary: The percentiles q, from 0 to 100.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  direct: sorting.direct.percentile
  meta: sorting.quantiles.percentile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.percentile

aten.quantile:
  summary: The quantiles q, from 0 to 1.
  signature: (self, q, dim=None, keepdim=False, *, interpolation='linear', out=None)
  composite: sorting.quantiles.aten_quantile

nanmedian:
  summary: The middle value, or the mean of the middle two, ignoring NaN.
  signature: (a, axis=None, out=None, overwrite_input=False, keepdims=False)
  variants: [method]
  meta: sorting.quantiles.nanmedian_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.nanmedian

nanquantile:
  summary: The quantiles q, from 0 to 1, ignoring NaN.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  variants: [method]
  meta: sorting.quantiles.nanquantile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.nanquantile

nanpercentile:
  summary: The percentiles q, from 0 to 100, ignoring NaN.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  meta: sorting.quantiles.nanpercentile_meta
  dispatch: {CPU: sorting.quantiles.quantile}
  fallback: numpy.nanpercentile

aten.nanquantile:
  summary: The quantiles q, from 0 to 1, ignoring NaN.
  signature: (self, q, dim=None, keepdim=False, *, interpolation='linear', out=None)
  composite: sorting.quantiles.aten_nanquantile

# ---- Searching and counting ------------------------------------------------------------------------------

searchsorted:
  summary: Where each value would go in a sorted 1-D array.
  signature: (a, v, side='left', sorter=None)
  direct: sorting.direct.searchsorted
  meta: sorting.searching.searchsorted_meta
  dispatch: {CPU: sorting.searching.search}
  fallback: numpy.searchsorted

aten.searchsorted:
  summary: Where each value would go in one sorted sequence, or in that of its own row.
  signature: (sorted_sequence, self, *, out_int32=False, right=False, side=None, sorter=None)
  meta: sorting.searching.aten_searchsorted_meta
  dispatch: {CPU: sorting.searching.search}

bucketize:
  summary: The bucket of each value. With right, a bucket includes its left boundary.
  signature: (x, boundaries, *, out_int32=False, right=False)
  meta: sorting.searching.bucketize_meta
  dispatch: {CPU: sorting.searching.search}
  aten:
    bucketize: (self, boundaries, *, out_int32=False, right=False)

digitize:
  summary: The bin of each value. With right, a bin includes its right edge.
  signature: (x, bins, right=False)
  direct: sorting.direct.digitize
  meta: sorting.searching.digitize_meta
  dispatch: {CPU: sorting.searching.digitize}
  fallback: numpy.digitize

bincount:
  summary: How often each non-negative integer occurs, or the sum of its weights.
  signature: (x, /, weights=None, minlength=0)
  direct: sorting.direct.bincount
  meta: sorting.counting.bincount_meta
  dispatch: {CPU: sorting.counting.bincount}
  fallback: numpy.bincount

histogram:
  summary: The count, weight or density of the values in each bin, and the edges of the bins.
  signature: (a, bins=10, range=None, density=None, weights=None)
  meta: sorting.counting.histogram_meta
  dispatch: {CPU: sorting.counting.histogram}
  fallback: numpy.histogram

histc:
  summary: The counts in equal bins from min to max, or over the values' own range if those are equal.
  signature: (x, bins=100, min=0, max=0)
  variants: [method]
  meta: sorting.counting.histc_meta
  dispatch: {CPU: sorting.counting.histc}
  aten:
    histc: (self, bins=100, min=0, max=0)

# ---- Moving data by index or by mask ---------------------------------------------------------------------

take:
  summary: The elements at the given indices of an axis, or of the flattened array.
  signature: (a, indices, axis=None, out=None, mode='raise')
  direct: sorting.direct.take
  meta: sorting.indexing.take_meta
  dispatch: {CPU: sorting.indexing.take}
  fallback: numpy.take

aten.take:
  summary: The elements at the given indices of the flattened array.
  signature: (self, index)
  meta: sorting.indexing.aten_take_meta
  dispatch: {CPU: sorting.indexing.take}

index_select:
  summary: The slices at the given indices of an axis.
  signature: (x, dim=None, index=None, *, axis=None)
  variants: [method]
  direct: sorting.direct.index_select
  meta: sorting.indexing.index_select_meta
  dispatch: {CPU: sorting.indexing.take}
  aten:
    index_select: (self, dim, index)

take_along_axis:
  summary: From each row along an axis, the elements at that row's indices.
  signature: (arr, indices, axis=-1)
  direct: sorting.direct.take_along_axis
  meta: sorting.indexing.take_along_axis_meta
  dispatch: {CPU: sorting.indexing.take_along}
  fallback: numpy.take_along_axis

aten.take_along_dim:
  summary: From each row along an axis, the elements at that row's indices.
  signature: (self, indices, dim=None)
  meta: sorting.indexing.take_along_dim_meta
  dispatch: {CPU: sorting.indexing.take_along}

gather:
  summary: Like take_along_axis, but the result has the shape of the index, which does not broadcast.
  signature: (x, dim=None, index=None, *, sparse_grad=False, axis=None)
  variants: [method]
  direct: sorting.direct.gather
  meta: sorting.indexing.gather_meta
  dispatch: {CPU: sorting.indexing.take_along}
  aten:
    gather: (self, dim, index, *, sparse_grad=False)

nonzero:
  summary: The indices of the elements that are not zero, as an array per axis.
  signature: (a)
  direct: sorting.direct.nonzero
  meta: sorting.masks.nonzero_meta
  dispatch: {CPU: sorting.masks.nonzero}
  fallback: numpy.nonzero

flatnonzero:
  summary: The indices in the flattened array of the elements that are not zero.
  signature: (a)
  direct: sorting.direct.flatnonzero
  meta: sorting.masks.flatnonzero_meta
  dispatch: {CPU: sorting.masks.nonzero}
  fallback: numpy.flatnonzero

argwhere:
  summary: The indices of the elements that are not zero, as a row per element.
  signature: (a)
  direct: sorting.direct.argwhere
  meta: sorting.masks.argwhere_meta
  dispatch: {CPU: sorting.masks.argwhere}
  fallback: numpy.argwhere

aten.nonzero:
  summary: The indices of the elements that are not zero, as a row per element.
  signature: (self)
  meta: sorting.masks.aten_nonzero_meta
  dispatch: {CPU: sorting.masks.argwhere}

masked_select:
  summary: The elements where the mask is true, in C order. The two arrays broadcast.
  signature: (x, mask)
  variants: [method]
  direct: sorting.direct.masked_select
  meta: sorting.masks.masked_select_meta
  dispatch: {CPU: sorting.masks.masked_select}
  aten:
    masked_select: (self, mask)

# ---- Joining arrays, and parts of one --------------------------------------------------------------------

_join:
  summary: What concatenate and the stack family come down to.
  signature: (op, pieces, axis, dtype, casting)
  meta: sorting.joining.join_meta
  dispatch: {CPU: sorting.joining.join}

concatenate:
  summary: The arrays joined along an axis that they have.
  signature: (arrays, /, axis=0, out=None, *, dtype=None, casting='same_kind')
  direct: sorting.direct.concatenate
  composite: sorting.joining.concatenate
  aliases: [concat]
  fallback: numpy.concatenate

stack:
  summary: The arrays joined along a new axis.
  signature: (arrays, axis=0, out=None, *, dtype=None, casting='same_kind')
  direct: sorting.direct.stack
  composite: sorting.joining.stack
  fallback: numpy.stack

hstack:
  summary: The arrays joined along the second axis, or along the only one.
  signature: (tup, *, dtype=None, casting='same_kind')
  direct: sorting.direct.hstack
  composite: sorting.joining.hstack
  fallback: numpy.hstack

vstack:
  summary: The arrays joined along the first axis, with vectors as rows.
  signature: (tup, *, dtype=None, casting='same_kind')
  direct: sorting.direct.vstack
  composite: sorting.joining.vstack
  fallback: numpy.vstack

dstack:
  summary: The arrays joined along the third axis.
  signature: (tup)
  direct: sorting.direct.dstack
  composite: sorting.joining.dstack
  fallback: numpy.dstack

column_stack:
  summary: The arrays joined along the second axis, with vectors as columns.
  signature: (tup)
  direct: sorting.direct.column_stack
  composite: sorting.joining.column_stack
  fallback: numpy.column_stack

aten.cat:
  summary: The arrays joined along an axis that they have.
  signature: (tensors, dim=0, *, out=None)
  composite: sorting.joining.aten_cat
  aliases: [aten._cat]

aten.stack:
  summary: The arrays joined along a new axis.
  signature: (tensors, dim=0, *, out=None)
  composite: sorting.joining.aten_stack
  aliases: [aten._stack]

aten.hstack:
  summary: The arrays joined along the second axis, or along the only one.
  signature: (tensors, *, out=None)
  composite: sorting.joining.aten_hstack

aten.vstack:
  summary: The arrays joined along the first axis, with vectors as rows.
  signature: (tensors, *, out=None)
  composite: sorting.joining.aten_vstack
  aliases: [aten.row_stack]

aten.dstack:
  summary: The arrays joined along the third axis.
  signature: (tensors, *, out=None)
  composite: sorting.joining.aten_dstack

aten.column_stack:
  summary: The arrays joined along the second axis, with vectors as columns.
  signature: (tensors, *, out=None)
  composite: sorting.joining.aten_column_stack

tril:
  summary: A copy with zeros above the k-th diagonal of the last two axes.
  signature: (m, k=0)
  variants: [method]
  direct: sorting.direct.tril
  meta: sorting.parts.tril_meta
  dispatch: {CPU: sorting.parts.triangle}
  fallback: numpy.tril

triu:
  summary: A copy with zeros below the k-th diagonal of the last two axes.
  signature: (m, k=0)
  variants: [method]
  direct: sorting.direct.triu
  meta: sorting.parts.triu_meta
  dispatch: {CPU: sorting.parts.triangle}
  fallback: numpy.triu

aten.tril:
  summary: A copy with zeros above a diagonal of the last two axes.
  signature: (self, diagonal=0)
  meta: sorting.parts.tril_meta
  dispatch: {CPU: sorting.parts.triangle}
  variants: [inplace]

aten.triu:
  summary: A copy with zeros below a diagonal of the last two axes.
  signature: (self, diagonal=0)
  meta: sorting.parts.triu_meta
  dispatch: {CPU: sorting.parts.triangle}
  variants: [inplace]

diag:
  summary: A read-only view of the k-th diagonal of a matrix, or a matrix with a vector on it.
  signature: (v, k=0)
  direct: sorting.direct.diag
  composite: sorting.parts.diag
  fallback: numpy.diag

_diag:
  summary: A copy of a diagonal of a matrix, or a matrix with a vector on it.
  signature: (v, diagonal=0)
  meta: sorting.parts.diag_meta
  dispatch: {CPU: sorting.parts.fill_diag}
  aten:
    diag: (self, diagonal=0)

narrow_copy:
  summary: A copy of length items of an axis, from start on.
  signature: (x, dim=None, start=None, length=None, *, axis=None)
  variants: [method]
  meta: sorting.parts.narrow_copy_meta
  dispatch: {CPU: sorting.parts.narrow_copy}
  aten:
    narrow_copy: (self, dim, start, length)

# ---- Matrix products -----------------------------------------------------------------------------------

matmul:
  summary: The matrix product, broadcast over the leading axes.
  signature: >-
    (x1, x2, /, out=None, *, axes=None, axis=None, keepdims=False, casting='same_kind', order='K', dtype=None,
    subok=True, signature=None)
  variants: [method]
  meta: linalg.products.gufunc_meta
  direct: linalg.direct.matmul
  fallback: numpy.matmul
  dispatch: {CPU: linalg.products.product}

linalg.matmul:
  summary: The matrix product, broadcast over the leading axes.
  signature: (x1, x2, /, *, out=None)
  meta: linalg.products.gufunc_meta
  direct: linalg.direct.linalg_matmul
  fallback: numpy.matmul
  dispatch: {CPU: linalg.products.product}

aten.matmul:
  summary: The matrix product, broadcast over the leading axes.
  signature: (self, other)
  meta: linalg.products.matmul_meta
  dispatch: {CPU: linalg.products.product}

mm:
  summary: The product of two matrices.
  signature: (input, mat2)
  variants: [method]
  meta: linalg.products.mm_meta
  direct: linalg.direct.mm
  aten:
    mm: (self, mat2)
  dispatch: {CPU: linalg.products.product}

mv:
  summary: The product of a matrix and a vector.
  signature: (input, vec)
  variants: [method]
  meta: linalg.products.mv_meta
  direct: linalg.direct.mv
  aten:
    mv: (self, vec)
  dispatch: {CPU: linalg.products.product}

bmm:
  summary: The products of two batches of matrices.
  signature: (input, mat2)
  variants: [method]
  meta: linalg.products.bmm_meta
  aten:
    bmm: (self, mat2)
  dispatch: {CPU: linalg.products.product}

aten._bmm:
  summary: bmm, which is always deterministic.
  signature: (self, mat2, *, deterministic=False)
  meta: linalg.products.bmm_meta
  dispatch: {CPU: linalg.products.product}

addmm:
  summary: beta * input + alpha * (mat1 @ mat2). If beta is 0, input is not read.
  signature: (input, mat1, mat2, *, beta=1, alpha=1)
  meta: linalg.products.addmm_meta
  variants: [inplace, method]
  aten:
    addmm: (self, mat1, mat2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

addmv:
  summary: beta * input + alpha * (mat @ vec). If beta is 0, input is not read.
  signature: (input, mat, vec, *, beta=1, alpha=1)
  meta: linalg.products.addmv_meta
  variants: [inplace, method]
  aten:
    addmv: (self, mat, vec, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

addr:
  summary: beta * input + alpha * outer(vec1, vec2). If beta is 0, input is not read.
  signature: (input, vec1, vec2, *, beta=1, alpha=1)
  meta: linalg.products.addr_meta
  variants: [inplace, method]
  aten:
    addr: (self, vec1, vec2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

baddbmm:
  summary: beta * input + alpha * (batch1 @ batch2). If beta is 0, input is not read.
  signature: (input, batch1, batch2, *, beta=1, alpha=1)
  meta: linalg.products.baddbmm_meta
  variants: [inplace, method]
  aten:
    baddbmm: (self, batch1, batch2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

addbmm:
  summary: beta * input + alpha * (batch1 @ batch2).sum(0). If beta is 0, input is not read.
  signature: (input, batch1, batch2, *, beta=1, alpha=1)
  meta: linalg.products.addbmm_meta
  variants: [inplace, method]
  aten:
    addbmm: (self, batch1, batch2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

dot:
  summary: The sum of products over the last axis of a and the second last, or only, axis of b.
  signature: (a, b, out=None)
  meta: linalg.tensors.dot_meta
  direct: linalg.direct.dot
  fallback: numpy.dot
  dispatch: {CPU: linalg.tensors.contract}

aten.dot:
  summary: The sum of products of two vectors.
  signature: (self, tensor)
  meta: linalg.products.aten_dot_meta
  dispatch: {CPU: linalg.products.product}

inner:
  summary: The sum of products over the last axes.
  signature: (a, b, /, *, out=None)
  meta: linalg.tensors.inner_meta
  direct: linalg.direct.inner
  fallback: numpy.inner
  dispatch: {CPU: linalg.tensors.contract}

aten.inner:
  summary: The sum of products over the last axes.
  signature: (self, other)
  meta: linalg.tensors.inner_meta
  dispatch: {CPU: linalg.tensors.contract}

vdot:
  summary: The sum of conj(a) * b, both flattened.
  signature: (a, b, /, *, out=None)
  meta: linalg.tensors.vdot_meta
  direct: linalg.direct.vdot
  fallback: numpy.vdot
  dispatch: {CPU: linalg.tensors.conjugate_dot}

aten.vdot:
  summary: The sum of conj(self) * other, for two vectors.
  signature: (self, other)
  meta: linalg.tensors.aten_vdot_meta
  dispatch: {CPU: linalg.tensors.conjugate_dot}

tensordot:
  summary: The sum of products over pairs of axes.
  signature: (a, b, axes=2)
  meta: linalg.tensors.tensordot_meta
  fallback: numpy.tensordot
  dispatch: {CPU: linalg.tensors.contract}

linalg.tensordot:
  summary: The sum of products over pairs of axes.
  signature: (x1, x2, /, *, axes=2)
  meta: linalg.tensors.tensordot_meta
  fallback: numpy.linalg.tensordot
  dispatch: {CPU: linalg.tensors.contract}

aten.tensordot:
  summary: The sum of products over pairs of axes.
  signature: (self, other, dims_self, dims_other)
  meta: linalg.tensors.aten_tensordot_meta
  dispatch: {CPU: linalg.tensors.contract}

aten._compute_linear_combination:
  summary: For each row of coefficients, the sum of input[j] times its entry j.
  signature: (input, coefficients)
  meta: linalg.tensors.linear_combination_meta
  dispatch: {CPU: linalg.tensors.contract}

linalg.multi_dot:
  summary: The product of a chain of matrices, in the order that takes the least work.
  signature: (arrays, *, out=None)
  composite: linalg.tensors.multi_dot
  fallback: numpy.linalg.multi_dot

outer:
  summary: The products of each element of a with each of b.
  signature: (a, b, out=None)
  meta: linalg.tensors.outer_meta
  direct: linalg.direct.outer
  fallback: numpy.outer
  dispatch: {CPU: linalg.tensors.outer}

linalg.outer:
  summary: The outer product of two vectors.
  signature: (x1, x2, /)
  meta: linalg.tensors.vector_outer_meta
  fallback: numpy.linalg.outer
  dispatch: {CPU: linalg.tensors.outer}

ger:
  summary: The outer product of two vectors.
  signature: (input, vec2)
  variants: [method]
  meta: linalg.tensors.vector_outer_meta
  aten:
    ger: (self, vec2)
    outer: (self, vec2)
  dispatch: {CPU: linalg.tensors.outer}

kron:
  summary: The Kronecker product.
  signature: (a, b)
  meta: linalg.tensors.kron_meta
  fallback: numpy.kron
  dispatch: {CPU: linalg.tensors.kron}

aten.kron:
  summary: The Kronecker product.
  signature: (self, other)
  meta: linalg.tensors.kron_meta
  dispatch: {CPU: linalg.tensors.kron}

cross:
  summary: The cross product of vectors along an axis.
  signature: (a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)
  meta: linalg.tensors.cross_meta
  fallback: numpy.cross
  dispatch: {CPU: linalg.tensors.cross}

linalg.cross:
  summary: The cross product of vectors along an axis.
  signature: (x1, x2, /, *, axis=-1)
  meta: linalg.tensors.linalg_cross_meta
  fallback: numpy.linalg.cross
  dispatch: {CPU: linalg.tensors.cross}

aten.cross:
  summary: The cross product along a dimension, by default the first of length 3.
  signature: (self, other, dim=None)
  meta: linalg.tensors.aten_cross_meta
  dispatch: {CPU: linalg.tensors.cross}

aten.hspmm:
  summary: The product of a scipy.sparse matrix and a dense one, as a CSR array or in a dense out.
  signature: (mat1, mat2, *, out=None)
  composite: linalg.sparse.hspmm

aten.sspaddmm:
  summary: beta * self + alpha * hspmm(mat1, mat2), where self is sparse too.
  signature: (self, mat1, mat2, *, beta=1, alpha=1, out=None)
  composite: linalg.sparse.sspaddmm

_sparse_product:
  summary: sspaddmm with a dense result.
  signature: (addend, a, b, beta, alpha, dtype, /)
  meta: linalg.sparse.dense_meta
  dispatch: {CPU: linalg.sparse.dense}

# ---- Linear algebra ------------------------------------------------------------------------------------

linalg.solve:
  summary: The x with a @ x = b.
  signature: (a, b)
  meta: linalg.systems.solve_meta
  direct: linalg.direct.solve
  fallback: numpy.linalg.solve
  dispatch: {CPU: linalg.systems.solve}

aten.linalg_solve:
  summary: The X with A @ X = B, or with X @ A = B.
  signature: (A, B, *, left=True)
  meta: linalg.systems.aten_solve_meta
  dispatch: {CPU: linalg.systems.solve}

aten.solve:
  summary: The X with A @ X = self, and the LU factors of A.
  signature: (self, A)
  meta: linalg.systems.solve_with_factors_meta
  dispatch: {CPU: linalg.systems.solve_with_factors}

linalg.inv:
  summary: The inverse.
  signature: (a)
  meta: linalg.systems.inv_meta
  direct: linalg.direct.inv
  aten:
    linalg_inv: (A)
    inverse: (self)
  fallback: numpy.linalg.inv
  dispatch: {CPU: linalg.systems.inv}

linalg.det:
  summary: The determinant.
  signature: (a)
  meta: linalg.systems.det_meta
  direct: linalg.direct.det
  fallback: numpy.linalg.det
  dispatch: {CPU: linalg.systems.det}

linalg.slogdet:
  summary: The sign of the determinant, and the logarithm of its magnitude.
  signature: (a)
  meta: linalg.systems.slogdet_meta
  direct: linalg.direct.slogdet
  aten:
    linalg_slogdet: (A)
  fallback: numpy.linalg.slogdet
  dispatch: {CPU: linalg.systems.slogdet}

linalg.cholesky:
  summary: The lower L with L L^H = a, or the upper U with U^H U = a. Only that triangle of a is read.
  signature: (a, /, *, upper=False)
  meta: linalg.systems.cholesky_meta
  direct: linalg.direct.cholesky
  aten:
    linalg_cholesky: (self, *, upper=False)
    cholesky: (self, upper=False)
  fallback: numpy.linalg.cholesky
  dispatch: {CPU: linalg.systems.cholesky}

aten.cholesky_solve:
  summary: The X with A @ X = self, where input2 is the Cholesky factor of A.
  signature: (self, input2, upper=False)
  meta: linalg.systems.cholesky_solve_meta
  dispatch: {CPU: linalg.systems.cholesky_solve}

aten.cholesky_inverse:
  summary: The inverse of the matrix that has this Cholesky factor.
  signature: (self, upper=False)
  meta: linalg.systems.cholesky_inverse_meta
  dispatch: {CPU: linalg.systems.cholesky_inverse}

aten.triangular_solve:
  summary: The X with A @ X = self, for one triangle of A, and a copy of A.
  signature: (self, A, upper=True, transpose=False, unitriangular=False)
  meta: linalg.systems.triangular_solve_meta
  dispatch: {CPU: linalg.systems.triangular_solve}

aten.lu_solve:
  summary: The X with A @ X = self, from the LU factors of A and its pivots, which count from 1.
  signature: (self, LU_data, LU_pivots)
  meta: linalg.systems.lu_solve_meta
  dispatch: {CPU: linalg.systems.lu_solve}

linalg.tensorinv:
  summary: The inverse under tensordot over `ind` axes.
  signature: (a, ind=2)
  meta: linalg.systems.tensorinv_meta
  aten:
    linalg_tensorinv: (self, ind=2)
  fallback: numpy.linalg.tensorinv
  dispatch: {CPU: linalg.systems.solve_flattened}

linalg.tensorsolve:
  summary: The x whose tensordot with the first argument, over all axes of x, is the second.
  signature: (a, b, axes=None)
  meta: linalg.systems.tensorsolve_meta
  fallback: numpy.linalg.tensorsolve
  dispatch: {CPU: linalg.systems.solve_flattened}

aten.linalg_tensorsolve:
  summary: The x whose tensordot with the first argument, over all axes of x, is the second.
  signature: (self, other, dims=None)
  meta: linalg.systems.tensorsolve_meta
  dispatch: {CPU: linalg.systems.solve_flattened}

linalg.qr:
  summary: An orthonormal Q and an upper triangular R whose product is the matrix.
  signature: (a, mode='reduced')
  meta: linalg.orthogonal.qr_meta
  fallback: numpy.linalg.qr
  dispatch: {CPU: linalg.orthogonal.qr}

aten.linalg_qr:
  summary: An orthonormal Q and an upper triangular R whose product is the matrix.
  signature: (A, mode='reduced')
  meta: linalg.orthogonal.linalg_qr_meta
  dispatch: {CPU: linalg.orthogonal.qr}

aten.qr:
  summary: Q and R, reduced unless `some` is false.
  signature: (self, some=True)
  meta: linalg.orthogonal.aten_qr_meta
  dispatch: {CPU: linalg.orthogonal.qr}

aten.geqrf:
  summary: R with the Householder reflectors of Q below it, and their factors tau.
  signature: (self)
  meta: linalg.orthogonal.geqrf_meta
  dispatch: {CPU: linalg.orthogonal.geqrf}

aten.linalg_householder_product:
  summary: The first columns of Q, from the results of geqrf.
  signature: (input, tau)
  meta: linalg.orthogonal.householder_product_meta
  dispatch: {CPU: linalg.orthogonal.householder_product}

aten.orgqr:
  summary: The first columns of Q, from the results of geqrf.
  signature: (self, input2)
  meta: linalg.orthogonal.householder_product_meta
  dispatch: {CPU: linalg.orthogonal.householder_product}

aten.ormqr:
  summary: input3 multiplied by Q or Q^H, from the results of geqrf.
  signature: (self, input2, input3, left=True, transpose=False)
  meta: linalg.orthogonal.ormqr_meta
  dispatch: {CPU: linalg.orthogonal.ormqr}

linalg.lstsq:
  summary: The shortest x that minimises |b - a @ x|, the squared residuals, and the rank and singular values of a.
  signature: (a, b, rcond=None)
  meta: linalg.orthogonal.lstsq_meta
  fallback: numpy.linalg.lstsq
  dispatch: {CPU: linalg.orthogonal.lstsq}

aten.lstsq:
  summary: The least-squares or least-norm X for an A of full rank, above its residuals; and the factors of A.
  signature: (self, A)
  meta: linalg.orthogonal.aten_lstsq_meta
  dispatch: {CPU: linalg.orthogonal.aten_lstsq}

linalg.eigh:
  summary: The ascending eigenvalues and the eigenvectors of a Hermitian matrix, from one triangle.
  signature: (a, UPLO='L')
  meta: linalg.spectra.eigh_meta
  aten:
    linalg_eigh: (self, UPLO='L')
  fallback: numpy.linalg.eigh
  dispatch: {CPU: linalg.spectra.eigh}

linalg.eigvalsh:
  summary: The ascending eigenvalues of a Hermitian matrix, from one triangle.
  signature: (a, UPLO='L')
  meta: linalg.spectra.eigvalsh_meta
  fallback: numpy.linalg.eigvalsh
  dispatch: {CPU: linalg.spectra.eigvalsh}

aten.symeig:
  summary: The eigenvalues of a Hermitian matrix, and its eigenvectors or an empty array.
  signature: (self, eigenvectors=False, upper=True)
  meta: linalg.spectra.symeig_meta
  dispatch: {CPU: linalg.spectra.eigh}

linalg.eig:
  summary: The eigenvalues and the right eigenvectors.
  signature: (a)
  meta: linalg.spectra.eig_meta
  fallback: numpy.linalg.eig
  dispatch: {CPU: linalg.spectra.eig}

linalg.eigvals:
  summary: The eigenvalues.
  signature: (a)
  meta: linalg.spectra.eigvals_meta
  fallback: numpy.linalg.eigvals
  dispatch: {CPU: linalg.spectra.eigvals}

aten.eig:
  summary: The eigenvalues and, if asked for, eigenvectors. Those of a real matrix are split into real parts.
  signature: (self, eigenvectors=False)
  meta: linalg.spectra.aten_eig_meta
  dispatch: {CPU: linalg.spectra.aten_eig}

linalg.svd:
  summary: U, the descending singular values S and Vh, where U @ diag(S) @ Vh is the matrix.
  signature: (a, full_matrices=True, compute_uv=True, hermitian=False)
  meta: linalg.spectra.svd_meta
  fallback: numpy.linalg.svd
  dispatch: {CPU: linalg.spectra.svd}

aten.linalg_svd:
  summary: U, the descending singular values S and Vh, where U @ diag(S) @ Vh is the matrix.
  signature: (A, full_matrices=True, *, driver=None)
  meta: linalg.spectra.linalg_svd_meta
  dispatch: {CPU: linalg.spectra.svd}

linalg.svdvals:
  summary: The descending singular values.
  signature: (x, /)
  meta: linalg.spectra.svdvals_meta
  fallback: numpy.linalg.svdvals
  dispatch: {CPU: linalg.spectra.svd}

aten.svd:
  summary: U, S and V, reduced unless `some` is false. Without compute_uv, U and V are zeros.
  signature: (self, some=True, compute_uv=True)
  meta: linalg.spectra.aten_svd_meta
  dispatch: {CPU: linalg.spectra.aten_svd}

linalg.pinv:
  summary: The pseudo-inverse. Singular values up to rcond or rtol times the largest count as 0.
  signature: (a, rcond=None, hermitian=False, *, rtol=1e-15)
  meta: linalg.derived.pinv_meta
  aten:
    linalg_pinv: (self, rcond=None, hermitian=False)
  fallback: numpy.linalg.pinv
  dispatch: {CPU: linalg.derived.pinv}

linalg.matrix_rank:
  summary: The number of singular values above tol, or above rtol times the largest.
  signature: (A, tol=None, hermitian=False, *, rtol=None)
  meta: linalg.derived.matrix_rank_meta
  aten:
    linalg_matrix_rank: (self, tol=None, hermitian=False)
  fallback: numpy.linalg.matrix_rank
  dispatch: {CPU: linalg.derived.matrix_rank}

linalg.matrix_power:
  summary: The matrix to an integer power.
  signature: (a, n)
  meta: linalg.derived.matrix_power_meta
  aten:
    linalg_matrix_power: (self, n)
    matrix_power: (self, n)
  fallback: numpy.linalg.matrix_power
  dispatch: {CPU: linalg.derived.matrix_power}

linalg.norm:
  summary: A vector norm along one axis, a matrix norm over two, or the 2-norm of everything.
  signature: (x, ord=None, axis=None, keepdims=False, *, out=None)
  composite: linalg.norms.norm
  direct: linalg.direct.norm
  fallback: numpy.linalg.norm

aten.linalg_norm:
  summary: A vector norm along one axis, a matrix norm over two, or the 2-norm of everything.
  signature: (self, ord=None, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: linalg.norms.aten_norm

linalg.matrix_norm:
  summary: A matrix norm over the last two axes.
  signature: (x, /, *, keepdims=False, ord='fro', out=None)
  composite: linalg.norms.matrix_norm
  fallback: numpy.linalg.matrix_norm

aten.nuclear_norm:
  summary: The sum of the singular values.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: linalg.norms.nuclear_norm

linalg.cond:
  summary: The condition number in the matrix norm p, by default the 2-norm.
  signature: (x, p=None)
  meta: linalg.norms.cond_meta
  fallback: numpy.linalg.cond
  dispatch: {CPU: linalg.norms.cond}

aten.linalg_cond:
  summary: The condition number in the matrix norm p, by default the 2-norm.
  signature: (self, p=None)
  meta: linalg.norms.aten_cond_meta
  dispatch: {CPU: linalg.norms.cond}

# ---- Fourier transforms --------------------------------------------------------------------------------

fft.fft:
  summary: The discrete Fourier transform, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fft.metas.fft_meta
  direct: fft.metas.fft
  fallback: numpy.fft.fft
  dispatch: {CPU: fft.passes.transform}

aten.fft_fft:
  summary: The discrete Fourier transform, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fft.metas.fft_meta
  dispatch: {CPU: fft.passes.transform}

fft.ifft:
  summary: The inverse of fft, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fft.metas.ifft_meta
  direct: fft.metas.ifft
  fallback: numpy.fft.ifft
  dispatch: {CPU: fft.passes.transform}

aten.fft_ifft:
  summary: The inverse of fft, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fft.metas.ifft_meta
  dispatch: {CPU: fft.passes.transform}

fft.rfft:
  summary: The non-negative frequencies of the transform of real input, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fft.metas.rfft_meta
  direct: fft.metas.rfft
  fallback: numpy.fft.rfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_rfft:
  summary: The non-negative frequencies of the transform of real input, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fft.metas.rfft_meta
  dispatch: {CPU: fft.passes.transform}

fft.irfft:
  summary: The inverse of rfft, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fft.metas.irfft_meta
  direct: fft.metas.irfft
  fallback: numpy.fft.irfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_irfft:
  summary: The inverse of rfft, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fft.metas.irfft_meta
  dispatch: {CPU: fft.passes.transform}

fft.hfft:
  summary: The real transform of half a Hermitian signal, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fft.metas.hfft_meta
  fallback: numpy.fft.hfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_hfft:
  summary: The real transform of half a Hermitian signal, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fft.metas.hfft_meta
  dispatch: {CPU: fft.passes.transform}

fft.ihfft:
  summary: The inverse of hfft, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fft.metas.ihfft_meta
  fallback: numpy.fft.ihfft
  dispatch: {CPU: fft.passes.transform}

aten.fft_ihfft:
  summary: The inverse of hfft, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fft.metas.ihfft_meta
  dispatch: {CPU: fft.passes.transform}

fft.fft2:
  summary: The discrete Fourier transform, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fft.metas.fftn_meta
  fallback: numpy.fft.fft2
  dispatch: {CPU: fft.passes.transform}

fft.fftn:
  summary: The discrete Fourier transform, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fft.metas.fftn_meta
  fallback: numpy.fft.fftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_fftn:
  summary: The discrete Fourier transform, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fft.metas.aten_fftn_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_fft2:
  summary: The discrete Fourier transform, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fft.metas.aten_fftn_meta
  dispatch: {CPU: fft.passes.transform}

fft.ifft2:
  summary: The inverse of fft2, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fft.metas.ifftn_meta
  fallback: numpy.fft.ifft2
  dispatch: {CPU: fft.passes.transform}

fft.ifftn:
  summary: The inverse of fftn, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fft.metas.ifftn_meta
  fallback: numpy.fft.ifftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_ifftn:
  summary: The inverse of fftn, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fft.metas.aten_ifftn_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_ifft2:
  summary: The inverse of fft2, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fft.metas.aten_ifftn_meta
  dispatch: {CPU: fft.passes.transform}

fft.rfft2:
  summary: The non-negative frequencies of the transform of real input, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fft.metas.rfftn_meta
  fallback: numpy.fft.rfft2
  dispatch: {CPU: fft.passes.transform}

fft.rfftn:
  summary: The non-negative frequencies of the transform of real input, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fft.metas.rfftn_meta
  fallback: numpy.fft.rfftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_rfftn:
  summary: The non-negative frequencies of the transform of real input, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fft.metas.aten_rfftn_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_rfft2:
  summary: The non-negative frequencies of the transform of real input, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fft.metas.aten_rfftn_meta
  dispatch: {CPU: fft.passes.transform}

fft.irfft2:
  summary: The inverse of rfft2, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fft.metas.irfftn_meta
  fallback: numpy.fft.irfft2
  dispatch: {CPU: fft.passes.transform}

fft.irfftn:
  summary: The inverse of rfftn, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fft.metas.irfftn_meta
  fallback: numpy.fft.irfftn
  dispatch: {CPU: fft.passes.transform}

aten.fft_irfftn:
  summary: The inverse of rfftn, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fft.metas.aten_irfftn_meta
  dispatch: {CPU: fft.passes.transform}

aten.fft_irfft2:
  summary: The inverse of rfft2, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fft.metas.aten_irfftn_meta
  dispatch: {CPU: fft.passes.transform}

aten._fft_c2c:
  summary: fftn or ifftn, divided by 1, the root of the length or the length for normalization 0, 1 or 2.
  signature: (self, dim, normalization, forward)
  meta: fft.metas.c2c_meta
  dispatch: {CPU: fft.passes.transform}

aten._fft_r2c:
  summary: rfftn, or fftn of real input unless onesided. The normalization is that of _fft_c2c.
  signature: (self, dim, normalization, onesided)
  meta: fft.metas.r2c_meta
  dispatch: {CPU: fft.passes.transform}

aten._fft_c2r:
  summary: irfftn. The normalization is that of _fft_c2c.
  signature: (self, dim, normalization, last_dim_size)
  meta: fft.metas.c2r_meta
  dispatch: {CPU: fft.passes.transform}

# ---- Random draws --------------------------------------------------------------------------------------

random.normal:
  summary: Draws from normal distributions. rng is a seed or a NumPy Generator.
  signature: (loc=0.0, scale=1.0, size=None, *, rng=None, dtype=None, out=None)
  composite: random.sampling.normal

_normal:
  summary: random.normal, unless it is a few numbers from NumPy's global generator.
  signature: (loc, scale, size, dtype, rng, /)
  meta: random.sampling.normal_meta
  dispatch: {CPU: random.sampling.fill_normal}

aten.normal:
  summary: Draws from normal distributions, in the dtype of their parameters.
  signature: (mean, std=1.0, size=None, *, generator=None, rng=None)
  meta: random.sampling.aten_normal_meta
  dispatch: {CPU: random.sampling.fill_normal}

random.uniform:
  summary: Draws from [low, high). rng is a seed or a NumPy Generator.
  signature: (low=0.0, high=1.0, size=None, *, rng=None, dtype=None, out=None)
  composite: random.sampling.uniform

_uniform:
  summary: random.uniform, unless it is a few numbers from NumPy's global generator.
  signature: (low, high, size, dtype, rng, /)
  meta: random.sampling.uniform_meta
  dispatch: {CPU: random.sampling.fill_uniform}

random.bernoulli:
  summary: True with probability p. rng is a seed or a NumPy Generator.
  signature: (p=0.5, size=None, *, rng=None, dtype=None)
  meta: random.sampling.bernoulli_meta
  dispatch: {CPU: random.sampling.fill_bernoulli}

aten.bernoulli:
  summary: 1 with the probability that self or else p gives, in the shape and dtype of self.
  signature: (self, p=None, *, generator=None, rng=None)
  meta: random.sampling.aten_bernoulli_meta
  dispatch: {CPU: random.sampling.fill_bernoulli}

aten.multinomial:
  summary: For each row of weights, the indices of categories drawn in proportion to them.
  signature: (self, num_samples, replacement=False, *, generator=None, rng=None)
  meta: random.sampling.multinomial_meta
  dispatch: {CPU: random.sampling.multinomial}

# ---- Activations -----------------------------------------------------------------------------------------

aten.relu:
  summary: max(x, 0).
  signature: (self)
  <<: &nn {meta: unary_float, promotion: floating, errstate: silent}
  promotion: common
  dispatch: {CPU: [{dtypes: number, formula: relu}]}

aten.silu:
  summary: x * sigmoid(x).
  signature: (self)
  <<: *nn
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: silu}]}

aten.hardsigmoid:
  summary: clip(x / 6 + 1 / 2, 0, 1).
  signature: (self)
  <<: *nn
  dispatch: {CPU: [{dtypes: float, formula: hardsigmoid}]}

aten.hardswish:
  summary: x * hardsigmoid(x).
  signature: (self)
  <<: *nn
  dispatch: {CPU: [{dtypes: float, formula: hardswish}]}

aten.threshold:
  summary: value where x <= threshold, and x elsewhere.
  signature: (self, threshold, value)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: threshold}]}

nn.relu:
  summary: max(x, 0).
  signature: (input, inplace=False)
  composite: nn.activations.relu

nn.relu6:
  summary: clip(x, 0, 6).
  signature: (input, inplace=False)
  composite: nn.activations.relu6

nn.silu:
  summary: x * sigmoid(x).
  signature: (input, inplace=False)
  composite: nn.activations.silu

nn.hardsigmoid:
  summary: clip(x / 6 + 1 / 2, 0, 1).
  signature: (input, inplace=False)
  composite: nn.activations.hardsigmoid

nn.hardswish:
  summary: x * hardsigmoid(x).
  signature: (input, inplace=False)
  composite: nn.activations.hardswish

nn.sigmoid:
  summary: 1 / (1 + exp(-x)).
  signature: (input)
  composite: nn.activations.sigmoid

nn.tanh:
  summary: The hyperbolic tangent.
  signature: (input)
  composite: nn.activations.tanh

nn.logsigmoid:
  summary: log(sigmoid(x)), accurate in both tails.
  signature: (input)
  composite: nn.activations.logsigmoid

nn.threshold:
  summary: value where x <= threshold, and x elsewhere.
  signature: (input, threshold, value, inplace=False)
  composite: nn.activations.threshold

nn.hardtanh:
  summary: clip(x, min_val, max_val).
  signature: (input, min_val=-1.0, max_val=1.0, inplace=False)
  composite: nn.activations.hardtanh

aten.hardtanh:
  summary: clip(x, min_val, max_val).
  signature: (self, min_val=-1, max_val=1, *, out=None)
  composite: nn.activations.aten_hardtanh
  variants: [inplace]

_hardtanh:
  summary: The kernel of hardtanh.
  signature: (x, low, high, /)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: hardtanh}]}

nn.leaky_relu:
  summary: x where it is positive, and negative_slope * x elsewhere.
  signature: (input, negative_slope=0.01, inplace=False)
  composite: nn.activations.leaky_relu

aten.leaky_relu:
  summary: x where it is positive, and negative_slope * x elsewhere.
  signature: (self, negative_slope=0.01, *, out=None)
  composite: nn.activations.aten_leaky_relu
  variants: [inplace]

_leaky_relu:
  summary: The kernel of leaky_relu.
  signature: (x, slope, /)
  <<: *nn
  types: T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: leaky_relu}]}

nn.elu:
  summary: x where it is positive, and alpha * expm1(x) elsewhere.
  signature: (input, alpha=1.0, inplace=False)
  composite: nn.activations.elu

aten.elu:
  summary: scale * elu(x), with x times input_scale where it is negative.
  signature: (self, alpha=1, scale=1, input_scale=1, *, out=None)
  composite: nn.activations.aten_elu
  variants: [inplace]

_elu:
  summary: The kernel of elu.
  signature: (x, alpha, scale, input_scale, /)
  <<: *nn
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: elu}]}

nn.gelu:
  summary: x * ndtr(x), or its approximation by tanh.
  signature: (input, approximate='none')
  composite: nn.activations.gelu

aten.gelu:
  summary: x * ndtr(x), or its approximation by tanh.
  signature: (self, *, approximate='none', out=None)
  composite: nn.activations.aten_gelu
  variants: [inplace]

_gelu:
  summary: The kernel of gelu.
  signature: (x, /)
  <<: *nn
  cost: heavy
  dispatch: {CPU: [{dtypes: float, formula: gelu}]}

nn.softplus:
  summary: log1p(exp(beta * x)) / beta, and x where beta * x > threshold.
  signature: (input, beta=1.0, threshold=20.0)
  composite: nn.activations.softplus

aten.softplus:
  summary: log1p(exp(beta * x)) / beta, and x where beta * x > threshold.
  signature: (self, beta=1, threshold=20, *, out=None)
  composite: nn.activations.aten_softplus

_softplus:
  summary: The kernel of softplus.
  signature: (x, beta, threshold, /)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: softplus}]}

nn.softshrink:
  summary: x, moved towards 0 by at most lambd.
  signature: (input, lambd=0.5)
  composite: nn.activations.softshrink

aten.softshrink:
  summary: x, moved towards 0 by at most lambd.
  signature: (self, lambd=0.5, *, out=None)
  composite: nn.activations.aten_softshrink

_softshrink:
  summary: The kernel of softshrink.
  signature: (x, lambd, /)
  <<: *nn
  types: T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: softshrink}]}

nn.glu:
  summary: The first half along dim, times the sigmoid of the second.
  signature: (input, dim=-1)
  composite: nn.activations.glu

aten.glu:
  summary: The first half along dim, times the sigmoid of the second.
  signature: (self, dim=-1, *, out=None)
  composite: nn.activations.aten_glu

_glu:
  summary: The kernel of glu.
  signature: (x, gate, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: glu}]}

_gelu_tanh:
  summary: The kernel of gelu's approximation.
  signature: (x, /)
  <<: *nn
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: gelu_tanh}]}

aten._add_relu:
  summary: relu(self + alpha * other).
  signature: (self, other, *, alpha=1, out=None)
  composite: nn.activations.add_relu
  variants: [inplace]

_add_relu:
  summary: The kernel of _add_relu.
  signature: (x, y, alpha, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: add_relu}]}

aten.log_sigmoid:
  summary: log(sigmoid(x)), accurate in both tails.
  signature: (self, *, out=None)
  composite: nn.activations.log_sigmoid

aten.log_sigmoid_forward:
  summary: log_sigmoid, and ATen's buffer exp(-|x|).
  signature: (self)
  composite: nn.activations.log_sigmoid_forward

nn.rrelu:
  summary: leaky_relu with slopes drawn from [lower, upper) in training, and their mean otherwise.
  signature: (input, lower=0.125, upper=0.3333333333333333, training=False, inplace=False, *, rng=None)
  composite: nn.activations.rrelu

aten.rrelu_with_noise:
  summary: rrelu; in training it leaves the slopes in noise. generator is a seed or a NumPy Generator.
  signature: (self, noise, lower=0.125, upper=0.3333333333333333, training=False, generator=None, *, out=None)
  composite: nn.activations.rrelu_with_noise
  variants: [inplace]

_rrelu_slopes:
  summary: The random slopes of rrelu, and 1 where the input is positive.
  signature: (op, input, lower, upper, rng)
  meta: nn.activations.slopes_meta
  dispatch: {CPU: nn.activations.slopes}

nn.softmax:
  summary: exp(x) over its sum along dim.
  signature: (input, dim=None, _stacklevel=3, dtype=None)
  composite: nn.activations.softmax

nn.log_softmax:
  summary: x minus its logsumexp along dim.
  signature: (input, dim=None, _stacklevel=3, dtype=None)
  composite: nn.activations.log_softmax

# ---- Gradients of activations ----------------------------------------------------------------------------

aten.threshold_backward:
  summary: The gradient of the input of threshold, and with a threshold of 0 of relu.
  signature: (grad_output, self, threshold)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: threshold_backward}]}

aten.hardtanh_backward:
  summary: The gradient of the input of hardtanh.
  signature: (grad_output, self, min_val, max_val)
  <<: *nn
  types: T, T, parameter, parameter -> T
  parameters: 2
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardtanh_backward}]}

aten.hardsigmoid_backward:
  summary: The gradient of the input of hardsigmoid.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardsigmoid_backward}]}

aten.hardswish_backward:
  summary: The gradient of the input of hardswish.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardswish_backward}]}

aten.softshrink_backward:
  summary: The gradient of the input of softshrink.
  signature: (grad_output, self, lambd)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: softshrink_backward}]}

aten.silu_backward:
  summary: The gradient of the input of silu.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  cost: moderate
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: silu_backward}]}

aten.softplus_backward:
  summary: The gradient of the input of softplus.
  signature: (grad_output, self, beta, threshold)
  <<: *nn
  types: T, T, parameter, parameter -> T
  parameters: 2
  cost: moderate
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: softplus_backward}]}

aten.sigmoid_backward:
  summary: The gradient of the input of sigmoid, from its result.
  signature: (grad_output, output)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: sigmoid_backward}]}

aten.tanh_backward:
  summary: The gradient of the input of tanh, from its result.
  signature: (grad_output, output)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: tanh_backward}]}

aten.leaky_relu_backward:
  summary: The gradient of the input of leaky_relu.
  signature: (grad_output, self, negative_slope, self_is_result, *, out=None)
  composite: nn.activations.leaky_relu_backward

_leaky_relu_backward:
  summary: The kernel of leaky_relu_backward.
  signature: (gradient, x, slope, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: leaky_relu_backward}]}

aten.elu_backward:
  summary: The gradient of the input of elu.
  signature: (grad_output, alpha, scale, input_scale, is_result, self_or_result, *, out=None)
  composite: nn.activations.elu_backward

_elu_backward:
  summary: The kernel of elu_backward.
  signature: (gradient, x, alpha, scale, input_scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter -> T
  parameters: 3
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: elu_backward}]}

aten.gelu_backward:
  summary: The gradient of the input of gelu.
  signature: (grad_output, self, *, approximate='none', out=None)
  composite: nn.activations.gelu_backward

_gelu_backward:
  summary: The kernel of gelu_backward.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: heavy
  dispatch: {CPU: [{dtypes: float, formula: gelu_backward}]}

aten.logit_backward:
  summary: The gradient of the input of logit.
  signature: (grad_output, self, eps=None, *, out=None)
  composite: nn.activations.logit_backward

_logit_backward:
  summary: The kernel of logit_backward.
  signature: (gradient, x, eps, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: logit_backward}]}

_elu_result_backward:
  summary: The kernel of elu_backward that has elu's result.
  signature: (gradient, y, alpha, scale, input_scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter -> T
  parameters: 3
  dispatch: {CPU: [{dtypes: float, formula: elu_result_backward}]}

_gelu_tanh_backward:
  summary: The kernel of gelu_backward for the approximation.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: gelu_tanh_backward}]}

aten.log_sigmoid_backward:
  summary: The gradient of the input of log_sigmoid. It does not read the buffer.
  signature: (grad_output, self, buffer=None, *, out=None)
  composite: nn.activations.log_sigmoid_backward

_log_sigmoid_backward:
  summary: The kernel of log_sigmoid_backward.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: log_sigmoid_backward}]}

aten.rrelu_with_noise_backward:
  summary: The gradient of the input of rrelu_with_noise.
  signature: (grad_output, self, noise, lower, upper, training, self_is_result, *, out=None)
  composite: nn.activations.rrelu_with_noise_backward

aten.glu_backward:
  summary: The gradient of the input of glu.
  signature: (grad_output, self, dim)
  meta: nn.activations.glu_backward
  dispatch: {CPU: nn.activations.glu_backward_impl}

_glu_backward:
  summary: The gradients of both halves of glu's input.
  signature: (gradient, x, gate, /)
  <<: *nn
  types: T, T, T -> T, T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: glu_backward}]}

aten._softmax_backward_data:
  summary: The gradient of the input of softmax, from its result.
  signature: (grad_output, output, dim, input_dtype=None)
  meta: nn.activations.softmax_backward_data
  dispatch: {CPU: nn.activations.softmax_backward_impl}

_softmax_backward:
  summary: The elementwise step of the gradient of softmax.
  signature: (gradient, y, total, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: softmax_backward}]}

aten._log_softmax_backward_data:
  summary: The gradient of the input of log_softmax, from its result.
  signature: (grad_output, output, dim, input_dtype=None)
  meta: nn.activations.log_softmax_backward_data
  dispatch: {CPU: nn.activations.softmax_backward_impl}

_log_softmax_backward:
  summary: The elementwise step of the gradient of log_softmax.
  signature: (gradient, y, total, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: log_softmax_backward}]}

# ---- Losses ----------------------------------------------------------------------------------------------

nn.mse_loss:
  summary: The squared differences.
  signature: (input, target, size_average=None, reduce=None, reduction='mean', weight=None)
  composite: nn.losses.mse_loss

aten.mse_loss:
  summary: nn.mse_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, *, out=None)
  composite: nn.losses.aten_mse_loss

aten.mse_loss_backward:
  summary: The gradient of the input of mse_loss.
  signature: (grad_output, self, target, reduction, *, out=None)
  composite: nn.losses.mse_loss_backward

_mse_loss:
  summary: The terms of mse_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: squared_error}]}

_mse_loss_backward:
  summary: The kernel of mse_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: squared_error_backward}]}

nn.l1_loss:
  summary: The absolute differences.
  signature: (input, target, size_average=None, reduce=None, reduction='mean', weight=None)
  composite: nn.losses.l1_loss

aten.l1_loss:
  summary: nn.l1_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, *, out=None)
  composite: nn.losses.aten_l1_loss

aten.l1_loss_backward:
  summary: The gradient of the input of l1_loss.
  signature: (grad_output, self, target, reduction, *, out=None)
  composite: nn.losses.l1_loss_backward

_l1_loss:
  summary: The terms of l1_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: absolute_error}]}

_l1_loss_backward:
  summary: The kernel of l1_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: absolute_error_backward}]}

nn.huber_loss:
  summary: Half the squared differences up to delta, and linear beyond.
  signature: (input, target, reduction='mean', delta=1.0, weight=None)
  composite: nn.losses.huber_loss

aten.huber_loss:
  summary: nn.huber_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, delta=1.0, *, out=None)
  composite: nn.losses.aten_huber_loss

aten.huber_loss_backward:
  summary: The gradient of the input of huber_loss.
  signature: (grad_output, self, target, reduction, delta, *, out=None)
  composite: nn.losses.huber_loss_backward

_huber_loss:
  summary: The terms of huber_loss.
  signature: (x, y, weight, delta, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: huber}]}

_huber_loss_backward:
  summary: The kernel of huber_loss_backward.
  signature: (gradient, x, y, delta, scale, /)
  <<: *nn
  types: T, T, T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: huber_backward}]}

nn.smooth_l1_loss:
  summary: huber_loss over beta.
  signature: (input, target, size_average=None, reduce=None, reduction='mean', beta=1.0)
  composite: nn.losses.smooth_l1_loss

aten.smooth_l1_loss:
  summary: nn.smooth_l1_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, beta=1.0, *, out=None)
  composite: nn.losses.aten_smooth_l1_loss

aten.smooth_l1_loss_backward:
  summary: The gradient of the input of smooth_l1_loss.
  signature: (grad_output, self, target, reduction, beta, *, out=None)
  composite: nn.losses.smooth_l1_loss_backward

_smooth_l1_loss:
  summary: The terms of smooth_l1_loss.
  signature: (x, y, weight, beta, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: smooth_absolute_error}]}

_smooth_l1_loss_backward:
  summary: The kernel of smooth_l1_loss_backward.
  signature: (gradient, x, y, beta, scale, /)
  <<: *nn
  types: T, T, T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: smooth_absolute_error_backward}]}

nn.soft_margin_loss:
  summary: log1p(exp(-input * target)).
  signature: (input, target, size_average=None, reduce=None, reduction='mean')
  composite: nn.losses.soft_margin_loss

aten.soft_margin_loss:
  summary: nn.soft_margin_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, *, out=None)
  composite: nn.losses.aten_soft_margin_loss

aten.soft_margin_loss_backward:
  summary: The gradient of the input of soft_margin_loss.
  signature: (grad_output, self, target, reduction, *, out=None)
  composite: nn.losses.soft_margin_loss_backward

_soft_margin_loss:
  summary: The terms of soft_margin_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: soft_margin}]}

_soft_margin_loss_backward:
  summary: The kernel of soft_margin_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: soft_margin_backward}]}

nn.binary_cross_entropy:
  summary: The cross entropy of probabilities, with logarithms no lower than -100.
  signature: (input, target, weight=None, size_average=None, reduce=None, reduction='mean')
  composite: nn.losses.binary_cross_entropy

aten.binary_cross_entropy:
  summary: nn.binary_cross_entropy, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, weight=None, reduction=1, *, out=None)
  composite: nn.losses.aten_binary_cross_entropy

aten.binary_cross_entropy_backward:
  summary: The gradient of the input of binary_cross_entropy.
  signature: (grad_output, self, target, weight=None, reduction=1, *, out=None)
  composite: nn.losses.binary_cross_entropy_backward

_binary_cross_entropy:
  summary: The terms of binary_cross_entropy.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: binary_entropy}]}

_binary_cross_entropy_backward:
  summary: The kernel of binary_cross_entropy_backward.
  signature: (gradient, x, y, weight, scale, /)
  <<: *nn
  types: T, T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: binary_entropy_backward}]}

nn.binary_cross_entropy_with_logits:
  summary: binary_cross_entropy of sigmoid(input), accurate for any input.
  signature: (input, target, weight=None, size_average=None, reduce=None, reduction='mean', pos_weight=None)
  composite: nn.losses.binary_cross_entropy_with_logits

_binary_cross_entropy_with_logits:
  summary: The terms of binary_cross_entropy_with_logits.
  signature: (x, y, weight, pos_weight, /)
  <<: *nn
  types: T, T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: logit_entropy}]}

nn.nll_loss:
  summary: Minus the log-probability of each target class; the mean divides by their weights.
  signature: (input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean')
  meta: nn.class_losses.nll_loss
  dispatch: {CPU: nn.class_losses.likelihood_impl}

nn.cross_entropy:
  summary: nll_loss of log_softmax. Targets are classes, or probabilities in the input's shape.
  signature: >-
    (input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean',
    label_smoothing=0.0)
  meta: nn.class_losses.cross_entropy
  dispatch: {CPU: nn.class_losses.cross_entropy_impl}

aten.nll_loss:
  summary: nn.nll_loss of an input (C) or (N, C).
  signature: (self, target, weight=None, reduction=1, ignore_index=-100)
  meta: nn.class_losses.aten_nll_loss
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss_forward:
  summary: nll_loss, and the total weight of the targets.
  signature: (self, target, weight, reduction, ignore_index)
  meta: nn.class_losses.nll_loss_forward
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss_backward:
  summary: The gradient of the input of nll_loss.
  signature: (grad_output, self, target, weight, reduction, ignore_index, total_weight)
  meta: nn.class_losses.nll_loss_backward
  dispatch: {CPU: nn.class_losses.likelihood_backward_impl}

aten.nll_loss2d:
  summary: nn.nll_loss of an input (N, C, H, W).
  signature: (self, target, weight=None, reduction=1, ignore_index=-100)
  meta: nn.class_losses.nll_loss2d
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss2d_forward:
  summary: nll_loss2d, and the total weight of the targets.
  signature: (self, target, weight, reduction, ignore_index)
  meta: nn.class_losses.nll_loss2d_forward
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss2d_backward:
  summary: The gradient of the input of nll_loss2d.
  signature: (grad_output, self, target, weight, reduction, ignore_index, total_weight)
  meta: nn.class_losses.nll_loss2d_backward
  dispatch: {CPU: nn.class_losses.likelihood_backward_impl}

nn.multi_margin_loss:
  summary: The hinge loss of each row's target class against every other class.
  signature: (input, target, p=1, margin=1.0, weight=None, size_average=None, reduce=None, reduction='mean')
  meta: nn.class_losses.multi_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multi_margin_loss:
  summary: nn.multi_margin_loss, with ATen's reduction.
  signature: (self, target, p=1, margin=1, weight=None, reduction=1)
  meta: nn.class_losses.aten_multi_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multi_margin_loss_backward:
  summary: The gradient of the input of multi_margin_loss.
  signature: (grad_output, self, target, p, margin, weight=None, reduction=1)
  meta: nn.class_losses.multi_margin_loss_backward
  dispatch: {CPU: nn.class_losses.margin_backward_impl}

nn.multilabel_margin_loss:
  summary: The hinge loss of each row's targets, which end at the first -1, against the other classes.
  signature: (input, target, size_average=None, reduce=None, reduction='mean')
  meta: nn.class_losses.multilabel_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss:
  summary: nn.multilabel_margin_loss, with ATen's reduction.
  signature: (self, target, reduction=1)
  meta: nn.class_losses.aten_multilabel_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss_forward:
  summary: multilabel_margin_loss, and 1 for each class that is a target.
  signature: (self, target, reduction)
  meta: nn.class_losses.multilabel_margin_loss_forward
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss_backward:
  summary: The gradient of the input of multilabel_margin_loss.
  signature: (grad_output, self, target, reduction, is_target)
  meta: nn.class_losses.multilabel_margin_loss_backward
  dispatch: {CPU: nn.class_losses.margin_backward_impl}

# ---- Pooling ---------------------------------------------------------------------------------------------

nn.max_pool1d:
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: (input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)
  meta: nn.pooling.max_pool1d
  dispatch: {CPU: nn.separable.impl}

aten.max_pool1d_with_indices:
  summary: nn.max_pool1d with its indices.
  signature: (self, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)
  meta: nn.pooling.max_pool1d_with_indices
  dispatch: {CPU: nn.separable.impl}

aten.max_pool1d_with_indices_backward:
  summary: The gradient of the input of max_pool1d.
  signature: (grad_output, self, kernel_size, stride, padding, dilation, ceil_mode, indices)
  meta: nn.unpooling.max_pool1d_with_indices_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_pool2d:
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: (input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)
  meta: nn.pooling.max_pool2d
  dispatch: {CPU: nn.separable.impl}

aten.max_pool2d_with_indices:
  summary: nn.max_pool2d with its indices.
  signature: (self, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)
  meta: nn.pooling.max_pool2d_with_indices
  dispatch: {CPU: nn.separable.impl}

aten.max_pool2d_with_indices_backward:
  summary: The gradient of the input of max_pool2d.
  signature: (grad_output, self, kernel_size, stride, padding, dilation, ceil_mode, indices)
  meta: nn.unpooling.max_pool2d_with_indices_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_pool3d:
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: (input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)
  meta: nn.pooling.max_pool3d
  dispatch: {CPU: nn.separable.impl}

aten.max_pool3d_with_indices:
  summary: nn.max_pool3d with its indices.
  signature: (self, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)
  meta: nn.pooling.max_pool3d_with_indices
  dispatch: {CPU: nn.separable.impl}

aten.max_pool3d_with_indices_backward:
  summary: The gradient of the input of max_pool3d.
  signature: (grad_output, self, kernel_size, stride, padding, dilation, ceil_mode, indices)
  meta: nn.unpooling.max_pool3d_with_indices_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.avg_pool1d:
  summary: The mean of each window.
  signature: (input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)
  meta: nn.pooling.avg_pool1d
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool1d: (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)

aten.avg_pool1d_backward:
  summary: The gradient of the input of avg_pool1d.
  signature: (grad_output, self, kernel_size, stride, padding, ceil_mode, count_include_pad)
  meta: nn.pooling.avg_pool1d_backward
  dispatch: {CPU: nn.separable.impl}

nn.avg_pool2d:
  summary: The mean of each window.
  signature: >-
    (input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)
  meta: nn.pooling.avg_pool2d
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool2d: >-
      (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)

aten.avg_pool2d_backward:
  summary: The gradient of the input of avg_pool2d.
  signature: (grad_output, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  meta: nn.pooling.avg_pool2d_backward
  dispatch: {CPU: nn.separable.impl}

nn.avg_pool3d:
  summary: The mean of each window.
  signature: >-
    (input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)
  meta: nn.pooling.avg_pool3d
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool3d: >-
      (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)

aten.avg_pool3d_backward:
  summary: The gradient of the input of avg_pool3d.
  signature: (grad_output, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  meta: nn.pooling.avg_pool3d_backward
  dispatch: {CPU: nn.separable.impl}

nn.adaptive_max_pool1d:
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size, return_indices=False)
  meta: nn.pooling.adaptive_max_pool1d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool1d:
  summary: nn.adaptive_max_pool1d with its indices.
  signature: (self, output_size)
  meta: nn.pooling.aten_adaptive_max_pool1d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool1d_backward:
  summary: The gradient of the input of adaptive_max_pool1d.
  signature: (grad_output, self, indices)
  meta: nn.unpooling.adaptive_max_pool1d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_max_pool2d:
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size, return_indices=False)
  meta: nn.pooling.adaptive_max_pool2d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool2d:
  summary: nn.adaptive_max_pool2d with its indices.
  signature: (self, output_size)
  meta: nn.pooling.aten_adaptive_max_pool2d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool2d_backward:
  summary: The gradient of the input of adaptive_max_pool2d.
  signature: (grad_output, self, indices)
  meta: nn.unpooling.adaptive_max_pool2d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_max_pool3d:
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size, return_indices=False)
  meta: nn.pooling.adaptive_max_pool3d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool3d:
  summary: nn.adaptive_max_pool3d with its indices.
  signature: (self, output_size)
  meta: nn.pooling.aten_adaptive_max_pool3d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool3d_backward:
  summary: The gradient of the input of adaptive_max_pool3d.
  signature: (grad_output, self, indices)
  meta: nn.unpooling.adaptive_max_pool3d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_avg_pool1d:
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size)
  meta: nn.pooling.adaptive_avg_pool1d
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool1d: (self, output_size)

aten.adaptive_avg_pool1d_backward:
  summary: The gradient of the input of adaptive_avg_pool1d.
  signature: (grad_output, self)
  meta: nn.pooling.adaptive_avg_pool1d_backward
  dispatch: {CPU: nn.separable.impl}

nn.adaptive_avg_pool2d:
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size)
  meta: nn.pooling.adaptive_avg_pool2d
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool2d: (self, output_size)

aten.adaptive_avg_pool2d_backward:
  summary: The gradient of the input of adaptive_avg_pool2d.
  signature: (grad_output, self)
  meta: nn.pooling.adaptive_avg_pool2d_backward
  dispatch: {CPU: nn.separable.impl}
  aliases: [aten._adaptive_avg_pool2d_backward]

nn.adaptive_avg_pool3d:
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size)
  meta: nn.pooling.adaptive_avg_pool3d
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool3d: (self, output_size)

aten.adaptive_avg_pool3d_backward:
  summary: The gradient of the input of adaptive_avg_pool3d.
  signature: (grad_output, self)
  meta: nn.pooling.adaptive_avg_pool3d_backward
  dispatch: {CPU: nn.separable.impl}
  aliases: [aten._adaptive_avg_pool3d_backward]

nn.fractional_max_pool2d:
  summary: The greatest values of windows at random, nearly even, steps.
  signature: >-
    (input, kernel_size, output_size=None, output_ratio=None, return_indices=False, _random_samples=None, *, rng=None)
  meta: nn.pooling.fractional_max_pool2d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool2d:
  summary: nn.fractional_max_pool2d with its indices; random_samples is (N, C, 2).
  signature: (self, kernel_size, output_size, random_samples)
  meta: nn.pooling.aten_fractional_max_pool2d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool2d_backward:
  summary: The gradient of the input of fractional_max_pool2d.
  signature: (grad_output, self, kernel_size, output_size, indices)
  meta: nn.unpooling.fractional_max_pool2d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.fractional_max_pool3d:
  summary: The greatest values of windows at random, nearly even, steps.
  signature: >-
    (input, kernel_size, output_size=None, output_ratio=None, return_indices=False, _random_samples=None, *, rng=None)
  meta: nn.pooling.fractional_max_pool3d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool3d:
  summary: nn.fractional_max_pool3d with its indices; random_samples is (N, C, 3).
  signature: (self, kernel_size, output_size, random_samples)
  meta: nn.pooling.aten_fractional_max_pool3d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool3d_backward:
  summary: The gradient of the input of fractional_max_pool3d.
  signature: (grad_output, self, kernel_size, output_size, indices)
  meta: nn.unpooling.fractional_max_pool3d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool1d:
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: (input, indices, kernel_size, stride=None, padding=0, output_size=None)
  meta: nn.unpooling.max_unpool1d
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool2d:
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: (input, indices, kernel_size, stride=None, padding=0, output_size=None)
  meta: nn.unpooling.max_unpool2d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool2d:
  summary: nn.max_unpool2d to a given size.
  signature: (self, indices, output_size)
  meta: nn.unpooling.aten_max_unpool2d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool2d_backward:
  summary: The gradient of the input of max_unpool2d.
  signature: (grad_output, self, indices, output_size)
  meta: nn.unpooling.max_unpool2d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool3d:
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: (input, indices, kernel_size, stride=None, padding=0, output_size=None)
  meta: nn.unpooling.max_unpool3d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool3d:
  summary: nn.max_unpool3d to a given size.
  signature: (self, indices, output_size, stride, padding)
  meta: nn.unpooling.aten_max_unpool3d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool3d_backward:
  summary: The gradient of the input of max_unpool3d.
  signature: (grad_output, self, indices, output_size, stride, padding)
  meta: nn.unpooling.max_unpool3d_backward
  dispatch: {CPU: nn.unpooling.impl}

# ---- Padding, resampling and patches ---------------------------------------------------------------------

nn.pad:
  summary: Pads or crops the last axes; pad has a pair of amounts for each, from the last axis back.
  signature: (input, pad, mode='constant', value=None)
  meta: nn.padding.pad_meta
  dispatch: {CPU: nn.padding.impl}

aten.constant_pad_nd:
  summary: nn.pad with a constant. With the amounts negated it is its own gradient.
  signature: (self, pad, value=0)
  meta: nn.padding.constant_pad_nd
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad1d:
  summary: nn.pad in mode 'reflect'.
  signature: (self, padding)
  meta: nn.padding.reflection_pad1d
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad1d_backward:
  summary: The gradient of the input of reflection_pad1d.
  signature: (grad_output, self, padding)
  meta: nn.padding.reflection_pad1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.reflection_pad2d:
  summary: nn.pad in mode 'reflect'.
  signature: (self, padding)
  meta: nn.padding.reflection_pad2d
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad2d_backward:
  summary: The gradient of the input of reflection_pad2d.
  signature: (grad_output, self, padding)
  meta: nn.padding.reflection_pad2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.reflection_pad3d:
  summary: nn.pad in mode 'reflect'.
  signature: (self, padding)
  meta: nn.padding.reflection_pad3d
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad3d_backward:
  summary: The gradient of the input of reflection_pad3d.
  signature: (grad_output, self, padding)
  meta: nn.padding.reflection_pad3d_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad1d:
  summary: nn.pad in mode 'replicate'.
  signature: (self, padding)
  meta: nn.padding.replication_pad1d
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad1d_backward:
  summary: The gradient of the input of replication_pad1d.
  signature: (grad_output, self, padding)
  meta: nn.padding.replication_pad1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad2d:
  summary: nn.pad in mode 'replicate'.
  signature: (self, padding)
  meta: nn.padding.replication_pad2d
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad2d_backward:
  summary: The gradient of the input of replication_pad2d.
  signature: (grad_output, self, padding)
  meta: nn.padding.replication_pad2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad3d:
  summary: nn.pad in mode 'replicate'.
  signature: (self, padding)
  meta: nn.padding.replication_pad3d
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad3d_backward:
  summary: The gradient of the input of replication_pad3d.
  signature: (grad_output, self, padding)
  meta: nn.padding.replication_pad3d_backward
  dispatch: {CPU: nn.separable.impl}

nn.interpolate:
  summary: Resamples the axes after the batch and the channels.
  signature: >-
    (input, size=None, scale_factor=None, mode='nearest', align_corners=None, recompute_scale_factor=None,
    antialias=False)
  meta: nn.resampling.interpolate
  dispatch: {CPU: nn.resampling.impl}

nn.interpolate_backward:
  summary: The gradient of the input of interpolate, in any mode.
  signature: >-
    (grad_output, input, size=None, scale_factor=None, mode='nearest', align_corners=None, recompute_scale_factor=None,
    antialias=False)
  meta: nn.resampling.interpolate_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest1d:
  summary: nn.interpolate in mode 'nearest'.
  signature: (self, output_size, scales=None)
  meta: nn.resampling.upsample_nearest1d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest1d_backward:
  summary: The gradient of the input of upsample_nearest1d.
  signature: (grad_output, output_size, input_size, scales=None)
  meta: nn.resampling.upsample_nearest1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest2d:
  summary: nn.interpolate in mode 'nearest'.
  signature: (self, output_size, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest2d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest2d_backward:
  summary: The gradient of the input of upsample_nearest2d.
  signature: (grad_output, output_size, input_size, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest3d:
  summary: nn.interpolate in mode 'nearest'.
  signature: (self, output_size, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest3d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest3d_backward:
  summary: The gradient of the input of upsample_nearest3d.
  signature: (grad_output, output_size, input_size, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest3d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_linear1d:
  summary: nn.interpolate in mode 'linear'.
  signature: (self, output_size, align_corners, scales=None)
  meta: nn.resampling.upsample_linear1d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_linear1d_backward:
  summary: The gradient of the input of upsample_linear1d.
  signature: (grad_output, output_size, input_size, align_corners, scales=None)
  meta: nn.resampling.upsample_linear1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_bilinear2d:
  summary: nn.interpolate in mode 'bilinear'.
  signature: (self, output_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bilinear2d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_bilinear2d_backward:
  summary: The gradient of the input of upsample_bilinear2d.
  signature: (grad_output, output_size, input_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bilinear2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_bicubic2d:
  summary: nn.interpolate in mode 'bicubic'.
  signature: (self, output_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bicubic2d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_bicubic2d_backward:
  summary: The gradient of the input of upsample_bicubic2d.
  signature: (grad_output, output_size, input_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bicubic2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_trilinear3d:
  summary: nn.interpolate in mode 'trilinear'.
  signature: (self, output_size, align_corners, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_trilinear3d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_trilinear3d_backward:
  summary: The gradient of the input of upsample_trilinear3d.
  signature: (grad_output, output_size, input_size, align_corners, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_trilinear3d_backward
  dispatch: {CPU: nn.separable.impl}

nn.unfold:
  summary: The patches of each image, as the columns of a matrix.
  signature: (input, kernel_size, dilation=1, padding=0, stride=1)
  meta: nn.patches.unfold
  dispatch: {CPU: nn.patches.unfold_impl}

aten.im2col:
  summary: nn.unfold.
  signature: (self, kernel_size, dilation, padding, stride)
  meta: nn.patches.im2col
  dispatch: {CPU: nn.patches.unfold_impl}

aten.col2im_backward:
  summary: The gradient of the input of col2im.
  signature: (grad_output, kernel_size, dilation, padding, stride)
  meta: nn.patches.col2im_backward
  dispatch: {CPU: nn.patches.unfold_impl}

nn.fold:
  summary: Images that are the sums of overlapping patches; the adjoint of unfold.
  signature: (input, output_size, kernel_size, dilation=1, padding=0, stride=1)
  meta: nn.patches.fold
  dispatch: {CPU: nn.patches.fold_impl}

aten.col2im:
  summary: nn.fold.
  signature: (self, output_size, kernel_size, dilation, padding, stride)
  meta: nn.patches.col2im
  dispatch: {CPU: nn.patches.fold_impl}

aten.im2col_backward:
  summary: The gradient of the input of im2col.
  signature: (grad_output, input_size, kernel_size, dilation, padding, stride)
  meta: nn.patches.im2col_backward
  dispatch: {CPU: nn.patches.fold_impl}

# ---- Layers ----------------------------------------------------------------------------------------------

nn.conv1d:
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: (input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)
  meta: nn.convolution.conv1d
  dispatch: {CPU: nn.convolution.impl}

nn.conv2d:
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: (input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)
  meta: nn.convolution.conv2d
  dispatch: {CPU: nn.convolution.impl}

nn.conv3d:
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: (input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)
  meta: nn.convolution.conv3d
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose1d:
  summary: The adjoint of conv1d, with weight (channels, filters / groups, *kernel).
  signature: (input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)
  meta: nn.convolution.conv_transpose1d
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose2d:
  summary: The adjoint of conv2d, with weight (channels, filters / groups, *kernel).
  signature: (input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)
  meta: nn.convolution.conv_transpose2d
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose3d:
  summary: The adjoint of conv3d, with weight (channels, filters / groups, *kernel).
  signature: (input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)
  meta: nn.convolution.conv_transpose3d
  dispatch: {CPU: nn.convolution.impl}

aten.convolution:
  summary: Any convolution of one to three dimensions.
  signature: (input, weight, bias, stride, padding, dilation, transposed, output_padding, groups)
  meta: nn.convolution.convolution
  dispatch: {CPU: nn.convolution.impl}

aten.convolution_backward:
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: >-
    (grad_output, input, weight, bias_sizes, stride, padding, dilation, transposed, output_padding, groups, output_mask)
  meta: nn.convolution.convolution_backward
  dispatch: {CPU: nn.convolution.backward}

aten.thnn_conv2d:
  summary: nn.conv2d without groups or dilation.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0)
  meta: nn.convolution.thnn_conv2d
  dispatch: {CPU: nn.convolution.impl}

aten.thnn_conv2d_forward:
  summary: thnn_conv2d, and two empty buffers.
  signature: (self, weight, kernel_size, bias, stride, padding)
  meta: nn.convolution.thnn_conv2d_forward
  dispatch: {CPU: nn.convolution.with_buffers}

aten.slow_conv3d:
  summary: nn.conv3d without groups or dilation.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0)
  meta: nn.convolution.slow_conv3d
  dispatch: {CPU: nn.convolution.impl}
  aliases: [aten.slow_conv3d_forward]

aten.slow_conv_transpose2d:
  summary: nn.conv_transpose2d without groups.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0, output_padding=0, dilation=1)
  meta: nn.convolution.slow_conv_transpose2d
  dispatch: {CPU: nn.convolution.impl}

aten.slow_conv_transpose3d:
  summary: nn.conv_transpose3d without groups.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0, output_padding=0, dilation=1)
  meta: nn.convolution.slow_conv_transpose3d
  dispatch: {CPU: nn.convolution.impl}

aten.thnn_conv_depthwise2d:
  summary: nn.conv2d with a group per channel.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0, dilation=1)
  meta: nn.convolution.thnn_conv_depthwise2d
  dispatch: {CPU: nn.convolution.impl}
  aliases: [aten.thnn_conv_depthwise2d_forward]

nn.linear:
  summary: input @ weight.T + bias.
  signature: (input, weight, bias=None)
  meta: nn.convolution.linear
  dispatch: {CPU: nn.convolution.linear_impl}
  aliases: [aten.linear]

aten.linear_backward:
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: (self, grad_output, weight, output_mask)
  meta: nn.convolution.linear_backward
  dispatch: {CPU: nn.convolution.linear_backward_impl}

nn.batch_norm:
  summary: Normalises each channel. Training uses the batch's statistics, and updates the running ones in place.
  signature: (input, running_mean, running_var, weight=None, bias=None, training=False, momentum=0.1, eps=1e-05)
  meta: nn.normalisation.batch_norm
  dispatch: {CPU: nn.normalisation.impl}

aten.native_batch_norm:
  summary: nn.batch_norm, with the batch's mean and inverse deviation; those are empty outside training.
  signature: (input, weight, bias, running_mean, running_var, training, momentum, eps)
  meta: nn.normalisation.native_batch_norm
  dispatch: {CPU: nn.normalisation.impl}

aten.native_batch_norm_backward:
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: (grad_out, input, weight, running_mean, running_var, save_mean, save_invstd, train, eps, output_mask)
  meta: nn.normalisation.native_batch_norm_backward
  dispatch: {CPU: nn.normalisation.backward}

aten.batch_norm_elemt:
  summary: (input - mean) * invstd * weight + bias, by channel. As in ATen, eps is not used.
  signature: (input, weight, bias, mean, invstd, eps)
  meta: nn.normalisation.batch_norm_elemt
  dispatch: {CPU: nn.normalisation.elemt_impl}

_normalise:
  summary: The elementwise step of batch_norm.
  signature: (x, mean, scale, bias, /)
  <<: *nn
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  dispatch: {CPU: [{dtypes: float, formula: normalise}]}

_normalise_backward:
  summary: The elementwise step of batch_norm's gradient.
  signature: (gradient, x, mean, mean_gradient, slope, scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter, parameter -> T
  parameters: 4
  dispatch: {CPU: [{dtypes: float, formula: normalise_backward}]}

nn.embedding_bag:
  summary: The sum, mean or maximum of the rows of weight that each bag names.
  signature: >-
    (input, weight, offsets=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, mode='mean', sparse=False,
    per_sample_weights=None, include_last_offset=False, padding_idx=None)
  meta: nn.embedding.embedding_bag
  dispatch: {CPU: nn.embedding.impl}

aten._embedding_bag:
  summary: nn.embedding_bag, with each index's bag, the bags' sizes, and the rows of the maxima.
  signature: >-
    (weight, indices, offsets, scale_grad_by_freq=False, mode=0, sparse=False, per_sample_weights=None,
    include_last_offset=False, padding_idx=-1)
  meta: nn.embedding.aten_embedding_bag
  dispatch: {CPU: nn.embedding.impl}

aten._embedding_bag_dense_backward:
  summary: The gradient of the weight of _embedding_bag.
  signature: >-
    (grad, indices, offset2bag, bag_size, maximum_indices, num_weights, scale_grad_by_freq, mode, per_sample_weights,
    padding_idx=-1)
  meta: nn.embedding.dense_backward
  dispatch: {CPU: nn.embedding.dense_backward_impl}

aten._embedding_bag_per_sample_weights_backward:
  summary: The gradient of the per_sample_weights of _embedding_bag.
  signature: (grad, weight, indices, offsets, offset2bag, mode, padding_idx=-1)
  meta: nn.embedding.weights_backward
  dispatch: {CPU: nn.embedding.weights_backward_impl}
