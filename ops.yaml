# Every op of the engine is declared here, once. docs/adding-an-op.md describes the keys, and codegen/schema.py
# checks them when the engine is built.

# ---- Arithmetic ------------------------------------------------------------------------------------------

add:
  summary: The sum x1 + alpha * x2.
  signature: (x1, x2, /, *, alpha=1)
  meta: binary
  adapter: options.add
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
  adapter: options.subtract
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
  adapter: options.divide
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
  adapter: options.addcmul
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
  adapter: options.addcdiv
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
  composite: elementwise.isclose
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
  adapter: options.clip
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
  composite: elementwise.clamp_min
  variants: [inplace, method]
  aten:
    clamp_min: (self, min, *, out=None)

clamp_max:
  summary: x, lowered to at most max.
  signature: (x, /, max, *, out=None)
  composite: elementwise.clamp_max
  variants: [inplace, method]
  aten:
    clamp_max: (self, max, *, out=None)

where:
  summary: x where the condition holds and y elsewhere. With the condition alone, NumPy's nonzero.
  signature: (condition, x=None, y=None, /)
  meta: ternary
  types: bool, T, T -> T
  promotion: select
  adapter: options.where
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
  composite: elementwise.nan_to_num
  fallback: numpy.nan_to_num
  subok: true

aten.nan_to_num:
  summary: nan_to_num without the copy argument.
  signature: (self, nan=None, posinf=None, neginf=None, *, out=None)
  composite: elementwise.aten_nan_to_num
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
  composite: elementwise.round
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
      - {dtypes: float, formula: exp}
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
      - {dtypes: float, formula: exp2}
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
      - {dtypes: float, formula: log}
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
      - {dtypes: float, formula: log2}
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
      - {dtypes: float, formula: log10}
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
      - {dtypes: float, formula: sin}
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
      - {dtypes: float, formula: cos}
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
      - {dtypes: float, formula: tan}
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
      - {dtypes: float, formula: tanh}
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
  composite: elementwise.real

imag:
  summary: The imaginary part, as a view where val is complex.
  signature: (val)
  composite: elementwise.imag

angle:
  summary: The argument of z, in [-pi, pi], or in degrees.
  signature: (z, deg=False)
  composite: elementwise.angle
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
  composite: elementwise.astype
  fallback: numpy.astype
  subok: true

copyto:
  summary: Copies src, broadcast and cast, into dst.
  signature: (dst, src, casting='same_kind', where=True)
  composite: elementwise.copyto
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
  adapter: special.logit
  aten:
    logit: (self, eps=None)
  dispatch:
    CPU:
      - {dtypes: float, formula: logit_clamped}

special.logit:
  summary: log(x / (1 - x)), the inverse of expit; eps is that of `logit`.
  signature: (x, /, *, eps=None)
  <<: *special
  adapter: special.logit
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
  composite: special.aten_polygamma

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
  meta: special.kaiser_meta
  dispatch:
    CPU: special.kaiser

aten.kaiser_window:
  summary: The Kaiser window, periodic unless told otherwise.
  signature: (window_length, periodic=True, beta=12.0, *, dtype=None, device=None)
  meta: special.kaiser_window_meta
  dispatch:
    CPU: special.kaiser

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
  summary: The sum of the items. Floats are summed in float64, at least as accurately as pairwise, along every axis.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.sum_meta
  shortcut: reductions.folds.sum_shortcut
  fallback: numpy.sum
  dispatch: {CPU: reductions.folds.fold}

nansum:
  summary: The sum of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.nansum_meta
  shortcut: reductions.folds.nansum_recipe
  fallback: numpy.nansum
  dispatch: {CPU: reductions.folds.fold}

prod:
  summary: The product of the items.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.prod_meta
  shortcut: reductions.folds.prod_recipe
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
  shortcut: reductions.folds.min_recipe
  aliases: [amin]
  fallback: numpy.min
  dispatch: {CPU: reductions.folds.fold}

max:
  summary: The greatest item, or NaN if there is one.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.max_meta
  shortcut: reductions.folds.max_recipe
  aliases: [amax]
  fallback: numpy.max
  dispatch: {CPU: reductions.folds.fold}

nanmin:
  summary: The least item that is not NaN.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.nanmin_meta
  shortcut: reductions.folds.nanmin_recipe
  fallback: numpy.nanmin
  dispatch: {CPU: reductions.folds.nan_extreme}

nanmax:
  summary: The greatest item that is not NaN.
  signature: (a, axis=None, out=None, keepdims=False, initial=None, where=True)
  meta: reductions.folds.nanmax_meta
  shortcut: reductions.folds.nanmax_recipe
  fallback: numpy.nanmax
  dispatch: {CPU: reductions.folds.nan_extreme}

any:
  summary: Whether any item is true.
  signature: (a, axis=None, out=None, keepdims=False, *, where=True)
  meta: reductions.folds.any_meta
  shortcut: reductions.folds.any_recipe
  fallback: numpy.any
  dispatch: {CPU: reductions.folds.fold}

all:
  summary: Whether every item is true.
  signature: (a, axis=None, out=None, keepdims=False, *, where=True)
  meta: reductions.folds.all_meta
  shortcut: reductions.folds.all_recipe
  fallback: numpy.all
  dispatch: {CPU: reductions.folds.fold}

count_nonzero:
  summary: How many items are not zero.
  signature: (a, axis=None, *, keepdims=False)
  meta: reductions.folds.count_nonzero_meta
  shortcut: reductions.folds.count_recipe
  fallback: numpy.count_nonzero
  dispatch: {CPU: reductions.folds.fold}

mean:
  summary: The arithmetic mean.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, *, where=True)
  meta: reductions.moments.mean_meta
  shortcut: reductions.moments.mean_recipe
  fallback: numpy.mean
  dispatch: {CPU: reductions.moments.mean}

nanmean:
  summary: The mean of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, keepdims=False, *, where=True)
  meta: reductions.moments.nanmean_meta
  shortcut: reductions.moments.nanmean_recipe
  fallback: numpy.nanmean
  dispatch: {CPU: reductions.moments.mean}

var:
  summary: The sum of squared distances from the mean, over n - ddof.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.var_meta
  shortcut: reductions.moments.var_recipe
  fallback: numpy.var
  dispatch: {CPU: reductions.moments.spread}

std:
  summary: The square root of the variance.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.std_meta
  shortcut: reductions.moments.std_recipe
  fallback: numpy.std
  dispatch: {CPU: reductions.moments.spread}

nanvar:
  summary: The variance of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.nanvar_meta
  shortcut: reductions.moments.nanvar_recipe
  fallback: numpy.nanvar
  dispatch: {CPU: reductions.moments.spread}

nanstd:
  summary: The standard deviation of the items that are not NaN.
  signature: (a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None)
  meta: reductions.moments.nanstd_meta
  shortcut: reductions.moments.nanstd_recipe
  fallback: numpy.nanstd
  dispatch: {CPU: reductions.moments.spread}

argmin:
  summary: The index of the first least item, or of the first NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.argmin_meta
  shortcut: reductions.extremes.argmin_recipe
  fallback: numpy.argmin
  dispatch: {CPU: reductions.extremes.search}

argmax:
  summary: The index of the first greatest item, or of the first NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.argmax_meta
  shortcut: reductions.extremes.argmax_recipe
  fallback: numpy.argmax
  dispatch: {CPU: reductions.extremes.search}

nanargmin:
  summary: The index of the first least item that is not NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.nanargmin_meta
  shortcut: reductions.extremes.nanargmin_recipe
  fallback: numpy.nanargmin
  dispatch: {CPU: reductions.extremes.nan_search}

nanargmax:
  summary: The index of the first greatest item that is not NaN.
  signature: (a, axis=None, out=None, *, keepdims=False)
  meta: reductions.extremes.nanargmax_meta
  shortcut: reductions.extremes.nanargmax_recipe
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
  shortcut: reductions.norms.euclidean_recipe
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
  shortcut: reductions.log_sums.logsumexp_recipe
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
  composite: reductions.aten.logsumexp
  aten:
    logsumexp: (self, dim, keepdim=False, *, out=None)

softmax:
  summary: exp(self) over its sum along a dimension.
  signature: (self, dim=None, *, axis=None, out=None)
  composite: reductions.aten.softmax

log_softmax:
  summary: The logarithm of softmax along a dimension.
  signature: (self, dim=None, *, axis=None, out=None)
  composite: reductions.aten.log_softmax

# ---- Scans ---------------------------------------------------------------------------------------------

cumsum:
  summary: The running sums. Each is the exact sum rounded, or nearly so.
  signature: (a, axis=None, dtype=None, out=None)
  meta: reductions.scans.cumsum_meta
  shortcut: reductions.scans.cumsum_recipe
  fallback: numpy.cumsum
  dispatch: {CPU: reductions.scans.running_total}

cumprod:
  summary: The running products.
  signature: (a, axis=None, dtype=None, out=None)
  meta: reductions.scans.cumprod_meta
  shortcut: reductions.scans.cumprod_recipe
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
  meta: reductions.scans.cummin_meta
  aten:
    cummin: (self, dim)
  dispatch: {CPU: reductions.extremes.search}

cummax:
  summary: The greatest item so far, and the last index at which it stood.
  signature: (x, dim=None, *, axis=None)
  meta: reductions.scans.cummax_meta
  aten:
    cummax: (self, dim)
  dispatch: {CPU: reductions.extremes.search}

logcumsumexp:
  summary: The logarithms of the running sums of exp(x), without overflow.
  signature: (x, dim=None, *, axis=None)
  meta: reductions.scans.logcumsumexp_meta
  aten:
    logcumsumexp: (self, dim)
    _logcumsumexp: (self, dim)
  dispatch: {CPU: reductions.extremes.search}

diff:
  summary: The n-th differences of neighbours along an axis.
  signature: (a, n=1, axis=-1, prepend=None, append=None, *, out=None)
  composite: reductions.scans.diff
  fallback: numpy.diff

# ---- ATen's spellings of reductions and scans ----------------------------------------------------------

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
