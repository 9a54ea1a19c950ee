/* Moves halves between memory and a warp's tile of floats, 16 bytes a thread. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_HALVES_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_HALVES_CUH

#include "cumatrix/kernels/walk.cuh"
#include "curand/distributions/common/sampler.h"
#include "curand/fill/driver.h"

constexpr int HALVES_IN_VECTOR = 8;

/* One instruction rounds two floats, and two more bound both. */
template <CuType T> LANE_FN uint32_t pack_halves(float low, float high) {
#if __CUDA_ARCH__ >= 800
  uint32_t pair;
  if (T == CUMATRIX_FLOAT16)
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return half_from_float(T, low) | (uint32_t)half_from_float(T, high) << 16;
#endif
}

template <CuType T> LANE_FN uint32_t pack_within(HalfBounds bounds, float low, float high) {
#if __CUDA_ARCH__ >= 800
  uint32_t pair = pack_halves<T>(low, high), least = pack_halves<T>(bounds.least, bounds.least),
           most = pack_halves<T>(bounds.most, bounds.most);
  if (T == CUMATRIX_FLOAT16)
    asm("max.NaN.f16x2 %0, %0, %1; min.NaN.f16x2 %0, %0, %2;" : "+r"(pair) : "r"(least), "r"(most));
  else
    asm("max.NaN.bf16x2 %0, %0, %1; min.NaN.bf16x2 %0, %0, %2;"
        : "+r"(pair)
        : "r"(least), "r"(most));
  return pair;
#else
  return pack_halves<T>(kept_within(bounds, low), kept_within(bounds, high));
#endif
}

LANE_FN void store_half(void *address, CuType type, HalfBounds bounds, float value) {
  *(uint16_t *)address = half_from_float(type, kept_within(bounds, value));
}

/* The floats of one vector of halves, which may be at any place in shared memory. */
struct alignas(16) Floats {
  float value[HALVES_IN_VECTOR];

  __device__ __forceinline__ void read(const float *from) {
    if ((uintptr_t)from % alignof(Floats) == 0)
      *this = *(const Floats *)from;
    else
      UNROLLED_FOR (k, HALVES_IN_VECTOR)
        value[k] = from[k];
  }

  __device__ __forceinline__ void write(float *to) const {
    if ((uintptr_t)to % alignof(Floats) == 0)
      *(Floats *)to = *this;
    else
      UNROLLED_FOR (k, HALVES_IN_VECTOR)
        to[k] = value[k];
  }
};

template <CuType T>
LANE_FN void write_vectors(uint4 *to, const float *from, int count, HalfBounds bounds, int lane) {
#pragma unroll 1
  for (int v = lane; v < count; v += WARP) {
    Floats floats;
    floats.read(from + v * HALVES_IN_VECTOR);
    auto pair = [&](int k) { return pack_within<T>(bounds, floats.value[k], floats.value[k + 1]); };
    to[v] = make_uint4(pair(0), pair(2), pair(4), pair(6));
  }
}

/* The loads of a burst are in flight together. */
template <CuType T> LANE_FN void read_vectors(float *to, const uint4 *from, int count, int lane) {
  constexpr int BURST = 4;
#pragma unroll 1
  for (int v = lane; v < count; v += BURST * WARP) {
    uint4 held[BURST] = {};
    UNROLLED_FOR (j, BURST)
      if (v + j * WARP < count)
        held[j] = from[v + j * WARP];
    UNROLLED_FOR (j, BURST) {
      const uint32_t pairs[] = {held[j].x, held[j].y, held[j].z, held[j].w};
      Floats floats;
      UNROLLED_FOR (k, HALVES_IN_VECTOR)
        floats.value[k] = float_from_half(T, (uint16_t)(pairs[k / 2] >> k % 2 * 16));
      if (v + j * WARP < count)
        floats.write(to + (v + j * WARP) * HALVES_IN_VECTOR);
    }
  }
}

/* For rows with no gaps. In each, the few halves outside its aligned vectors go one a thread. */
template <bool WRITING>
LANE_FN void copy_half_rows(const Walk &walk, HalfBounds bounds, int64_t start, int count,
                            float *tile, int lane) {
  const Cursor first(walk, start);
  uint16_t *row = (uint16_t *)first.address;
#pragma unroll 1
  for (int run = min(count, first.left_in_row);; run = min(count, walk.row_length)) {
    __builtin_assume(__isGlobal(row));
    __builtin_assume(__isShared(tile));
    const int head = min(run, (int)(-(uintptr_t)row % sizeof(uint4) / sizeof *row));
    const int vectors = (run - head) / HALVES_IN_VECTOR;
    const int odd = lane < head ? lane : lane + vectors * HALVES_IN_VECTOR;
    uint4 *aligned = (uint4 *)(row + head);
    const bool is_float16 = walk.type == CUMATRIX_FLOAT16;
    if constexpr (WRITING) {
      if (odd < run)
        store_half(row + odd, walk.type, bounds, tile[odd]);
      is_float16 ? write_vectors<CUMATRIX_FLOAT16>(aligned, tile + head, vectors, bounds, lane)
                 : write_vectors<CUMATRIX_BFLOAT16>(aligned, tile + head, vectors, bounds, lane);
    } else {
      if (odd < run)
        tile[odd] = float_from_half(walk.type, row[odd]);
      is_float16 ? read_vectors<CUMATRIX_FLOAT16>(tile + head, aligned, vectors, lane)
                 : read_vectors<CUMATRIX_BFLOAT16>(tile + head, aligned, vectors, lane);
    }
    count -= run;
    if (count == 0)
      return;
    row = (uint16_t *)((char *)(row + run) + walk.wrap_bytes);
    tile += run;
  }
}

#endif
