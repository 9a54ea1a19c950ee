/* A float and a double whose arithmetic no option of nvcc or NVRTC can change. They follow C's
   conversions. Every operation names its rounding, which stops contraction; and those on floats are
   inline PTX, as --ftz and --use_fast_math alter even the intrinsics. */
#ifndef CUMATRIX_CURAND_DRAW_DEVICE_IEEE_H
#define CUMATRIX_CURAND_DRAW_DEVICE_IEEE_H

#define INLINE __device__ __forceinline__

/* clang-format off */
#define FLOAT_UNARY(name, instruction) \
  INLINE float name(float a) { asm(instruction " %0, %0;" : "+f"(a)); return a; }
#define FLOAT_BINARY(name, instruction) \
  INLINE float name(float a, float b) { \
    float c; asm(instruction " %0, %1, %2;" : "=f"(c) : "f"(a), "f"(b)); return c; }
#define FLOAT_TEST(name, test) \
  INLINE bool name(float a, float b) { \
    int c; \
    asm("{.reg .pred p; setp." test ".f32 p, %1, %2; selp.s32 %0, 1, 0, p;}" : "=r"(c) : "f"(a), "f"(b)); \
    return c; }

FLOAT_BINARY(add, "add.rn.f32")       INLINE double add(double a, double b) { return __dadd_rn(a, b); }
FLOAT_BINARY(subtract, "sub.rn.f32")  INLINE double subtract(double a, double b) { return __dsub_rn(a, b); }
FLOAT_BINARY(multiply, "mul.rn.f32")  INLINE double multiply(double a, double b) { return __dmul_rn(a, b); }
FLOAT_BINARY(divide, "div.rn.f32")    INLINE double divide(double a, double b) {
  double c; asm("div.rn.f64 %0, %1, %2;" : "=d"(c) : "d"(a), "d"(b)); return c; } /* or x / 2 could fuse */
FLOAT_TEST(is_less, "lt")             INLINE bool is_less(double a, double b) { return a < b; }
FLOAT_TEST(is_at_most, "le")          INLINE bool is_at_most(double a, double b) { return a <= b; }
FLOAT_TEST(is_equal, "eq")            INLINE bool is_equal(double a, double b) { return a == b; }
FLOAT_UNARY(negate, "neg.f32")        INLINE double negate(double a) { return -a; }
FLOAT_UNARY(float_magnitude, "abs.f32")
FLOAT_UNARY(float_root, "sqrt.rn.f32")
FLOAT_UNARY(float_floor, "cvt.rmi.f32.f32")

/* The compiler can see through a cast, which is exact unless the float is subnormal. */
INLINE float other_precision(double a) {
  float b = (float)a;
  if (::fabs(a) < 0x1p-126 && a != 0) asm("cvt.rn.f32.f64 %0, %1;" : "=f"(b) : "d"(a));
  return b;
}
INLINE double other_precision(float a) { double b; asm("cvt.f64.f32 %0, %1;" : "=d"(b) : "f"(a)); return b; }


template <class T> struct Ieee {
  T bare;
  Ieee() = default;
  template <class Number> __host__ INLINE constexpr Ieee(Number a) : bare((T)a) {}
  template <class Other> INLINE Ieee(Ieee<Other> a) : bare(other_precision(a.bare)) {}
  template <class Integer, class = decltype(Integer() % 2)>
  INLINE explicit operator Integer() const { return (Integer)bare; }
  INLINE Ieee operator-() const { return negate(bare); }
  template <class B> INLINE Ieee &operator+=(B b) { return *this = *this + b; }
  template <class B> INLINE Ieee &operator-=(B b) { return *this = *this - b; }
  template <class B> INLINE Ieee &operator*=(B b) { return *this = *this * b; }
  template <class B> INLINE Ieee &operator/=(B b) { return *this = *this / b; }
};
typedef Ieee<float> Float;
typedef Ieee<double> Double;

/* The type in which C computes with these two, if either is an Ieee. */
template <class A, class B> struct Common {};
template <class A, class B> struct Common<Ieee<A>, B> { typedef Ieee<decltype(A() + B())> Type; };
template <class A, class B> struct Common<A, Ieee<B>> { typedef Ieee<decltype(A() + B())> Type; };
template <class A, class B> struct Common<Ieee<A>, Ieee<B>> { typedef Ieee<decltype(A() + B())> Type; };

#define OPERATOR(Result, symbol, function, first, second) \
  template <class A, class B, class C = typename Common<A, B>::Type> \
  INLINE Result operator symbol(A a, B b) { return function(C(first).bare, C(second).bare); }
OPERATOR(C, +, add, a, b)
OPERATOR(C, -, subtract, a, b)
OPERATOR(C, *, multiply, a, b)
OPERATOR(C, /, divide, a, b)
OPERATOR(bool, <, is_less, a, b)
OPERATOR(bool, >, is_less, b, a)
OPERATOR(bool, <=, is_at_most, a, b)
OPERATOR(bool, >=, is_at_most, b, a)
OPERATOR(bool, ==, is_equal, a, b)
OPERATOR(bool, !=, !is_equal, a, b)

/* The functions of <math.h> whose results are the same everywhere. */
#define DOUBLE_UNARY(name) INLINE Double name(Double a) { return ::name(a.bare); }
#define DOUBLE_BINARY(name) INLINE Double name(Double a, Double b) { return ::name(a.bare, b.bare); }
DOUBLE_UNARY(fabs) DOUBLE_UNARY(sqrt) DOUBLE_UNARY(floor) DOUBLE_UNARY(ceil) DOUBLE_UNARY(trunc)
DOUBLE_UNARY(rint) DOUBLE_UNARY(round) DOUBLE_BINARY(fmin) DOUBLE_BINARY(fmax) DOUBLE_BINARY(copysign)
INLINE Double ldexp(Double a, int exponent) { return ::ldexp(a.bare, exponent); }
INLINE Double fma(Double a, Double b, Double c) { return __fma_rn(a.bare, b.bare, c.bare); }
template <class Integer> INLINE Integer max(Integer a, Integer b) { return a > b ? a : b; }
INLINE bool isnan(Double a) { return a != a; }
INLINE bool isfinite(Double a) { return fabs(a) <= DBL_MAX; }
INLINE bool isinf(Double a) { return fabs(a) > DBL_MAX; }
INLINE Float fabsf(Float a) { return float_magnitude(a.bare); }
INLINE Float sqrtf(Float a) { return float_root(a.bare); }
INLINE Float floorf(Float a) { return float_floor(a.bare); }
INLINE Float fmaf(Float a, Float b, Float c) {
  float d;
  asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(d) : "f"(a.bare), "f"(b.bare), "f"(c.bare));
  return d;
}
/* clang-format on */

/* For an argument that was a float, the compiler folds this to true. */
INLINE bool is_a_float(Double a) {
  const double rounded = (float)a.bare;
  return !(rounded < a.bare || rounded > a.bare);
}

#endif
