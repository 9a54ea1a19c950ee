/* The operations on 32-bit lanes that only Sobol points need. */
#ifndef CUMATRIX_CURAND_SOBOL_KERNELS_BITS_H
#define CUMATRIX_CURAND_SOBOL_KERNELS_BITS_H

#include "base/lanes/lanes.h"

/* The Words or Reals that have as many lanes as one Uint32s. */
enum { VECTORS_OF_VALUES = UINT32_LANES / LANES };

LANE_FN Uint32s load_uint32s(const uint32_t *from) {
#ifdef __CUDACC__
  return __ldg(from);
#else
  Uint32s x;
  memcpy(&x, from, sizeof x);
  return x;
#endif
}

/* 32 for 0. */
LANE_FN int trailing_zeros(uint32_t x) {
#ifdef __CUDACC__
  return __clz(__brev(x));
#else
  return __builtin_ctzll(x | UINT64_C(1) << 32);
#endif
}

#if defined(__CUDACC__)

LANE_FN Uint32s reversed_bits(Uint32s x) {
  return __brev(x);
}

#elif !defined(VECTOR_BYTES)

LANE_FN Uint32s reversed_bits(Uint32s x) {
  x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
  x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
  return __builtin_bswap32((x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4);
}

#elif defined(__aarch64__)

LANE_FN Uint32s reversed_bits(Uint32s x) {
  return (Uint32s)vrev32q_u8(vrbitq_u8((uint8x16_t)x));
}

#else

#if VECTOR_BYTES == 64
#define SHUFFLE_BYTES(table, x) (Uint32s) _mm512_shuffle_epi8((__m512i)(table), (__m512i)(x))
#define IN_EACH_128(...) (Uint32s) _mm512_broadcast_i32x4(_mm_setr_epi8(__VA_ARGS__))
#else
#define SHUFFLE_BYTES(table, x) (Uint32s) _mm256_shuffle_epi8((__m256i)(table), (__m256i)(x))
#define IN_EACH_128(...) (Uint32s) _mm256_broadcastsi128_si256(_mm_setr_epi8(__VA_ARGS__))
#endif

/* Looks up the reversal of each nibble, and then reverses the bytes. */
LANE_FN Uint32s reversed_bits(Uint32s x) {
  const Uint32s nibbles = IN_EACH_128(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15);
  x = SHUFFLE_BYTES(nibbles << 4, x & 0x0f0f0f0f) | SHUFFLE_BYTES(nibbles, x >> 4 & 0x0f0f0f0f);
  return SHUFFLE_BYTES(x, IN_EACH_128(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

#endif

/* low | high << 32, with the lanes in order. In float it is just `high`. */
LANE_FN void join_in_order(Uint32s low, Uint32s high, Word words[VECTORS_OF_VALUES]) {
#if LANE_BITS == 32
  (void)low;
  words[0] = (Word)high;
#elif VECTOR_BYTES == 64
  const Word sources = lane_numbers() | (lane_numbers() + UINT32_LANES) << 32;
  for (int half = 0; half < 2; half++)
    words[half] = (Word)_mm512_permutex2var_epi32(
        (__m512i)low, (__m512i)((Uint32s)sources + (uint32_t)half * LANES), (__m512i)high);
#elif VECTOR_BYTES == 32
  const __m256i first = (__m256i)join_halves(low, high, 0);
  const __m256i second = (__m256i)join_halves(low, high, 1);
  words[0] = (Word)_mm256_permute2x128_si256(first, second, 0x20);
  words[1] = (Word)_mm256_permute2x128_si256(first, second, 0x31);
#else
  for (int half = 0; half < VECTORS_OF_VALUES; half++)
    words[half] = join_halves(low, high, half);
#endif
}

#endif
