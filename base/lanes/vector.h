/* What the SIMD instruction sets share: the compiler's vector types, of VECTOR_BYTES each. */
#ifndef CUMATRIX_BASE_LANES_VECTOR_H
#define CUMATRIX_BASE_LANES_VECTOR_H

enum { LANES = VECTOR_BYTES * 8 / LANE_BITS, UINT32_LANES = VECTOR_BYTES / 4 };

typedef Scalar Real __attribute__((vector_size(VECTOR_BYTES)));
typedef ScalarWord Word __attribute__((vector_size(VECTOR_BYTES)));
typedef ScalarSigned SignedWord __attribute__((vector_size(VECTOR_BYTES)));

typedef uint32_t Uint32s __attribute__((vector_size(VECTOR_BYTES)));

#define LANE_TABLE static const

// clang-format off
LANE_FN Real splat(Scalar x) { return x - (Real){0}; }
LANE_FN Word splat_word(ScalarWord x) { return x + (Word){0}; }
LANE_FN Uint32s splat_uint32(uint32_t x) { return x + (Uint32s){0}; }
LANE_FN Word bits_of(Real x) { return (Word)x; }
LANE_FN Real real_from_bits(Word bits) { return (Real)bits; }
LANE_FN Real load(const Scalar *from) { Real x; memcpy(&x, from, sizeof x); return x; }
LANE_FN void store(Scalar *to, Real x) { memcpy(to, &x, sizeof x); }
LANE_FN Word signed_from_real(Real x) { return (Word)__builtin_convertvector(x, SignedWord); }
// clang-format on

LANE_FN Word high_product(Word a, Word b) {
  typedef uint64_t Long __attribute__((vector_size(LANES * sizeof(uint64_t))));
  Long product = __builtin_convertvector(a, Long) * __builtin_convertvector(b, Long);
  return __builtin_convertvector(product >> 32, Word);
}

#endif
