/* k-means: the update of the centres alone, and a whole step. */
#include "speed-tests/bench/program.cuh"
#include "tools/examples/k_means.h"
#include <initializer_list>
#include <math.h>

namespace {

constexpr int POINTS = 1000000, DIMENSIONS = 64, CLUSTERS = 256, THREADS = 256;

/* Points around known centres, each assigned to its own. */
struct Data {
  CuMatrix truth, points;
  KMeans k;

  Data() {
    CuRand rng = cu_rand_seed(1);
    check(cu_matrix_init(&truth, CLUSTERS, DIMENSIONS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    check(cu_matrix_init(&points, POINTS, DIMENSIONS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    check(cu_rand_gaussian(&rng, &truth, 0, 3));
    check(cu_rand_gaussian(&rng, &points, 0, 1));
    k = k_means_start(&points, &truth);
    check(cu_rand_add_gauss_noise(&rng, &k.centres, 0.5));
    check(cu_rand_integers(&rng, &k.nearest, 0, CLUSTERS));
    check(cu_add_rows(&points, 1, &truth, &k.nearest));
  }
  ~Data() {
    k_means_free(&k);
    cu_matrix_free(&truth);
    cu_matrix_free(&points);
  }
};

struct Ours : Data {
  void assign() {
    assign_points(&k);
  }
  void update() {
    move_centres(&k);
  }
};

/* A thread keeps its point in registers. */
__global__ void find_nearest(int *nearest, const float4 *points,
                             const float4 *__restrict__ centres) {
  const int point = blockIdx.x * THREADS + threadIdx.x, quads = DIMENSIONS / 4;
  if (point >= POINTS)
    return;
  float4 x[quads];
  for (int i = 0; i < quads; i++)
    x[i] = points[point * quads + i];
  float least = INFINITY;
  int best = 0;
  for (int centre = 0; centre < CLUSTERS; centre++) {
    float sum = 0;
    for (int i = 0; i < quads; i++) {
      const float4 c = centres[centre * quads + i];
      for (float difference : {x[i].x - c.x, x[i].y - c.y, x[i].z - c.z, x[i].w - c.w})
        sum = fmaf(difference, difference, sum);
    }
    best = sum < least ? centre : best;
    least = fminf(sum, least);
  }
  nearest[point] = best;
}

__global__ void accumulate(float *sums, float *sizes, const float *points, const int *nearest) {
  const int i = blockIdx.x * THREADS + threadIdx.x, centre = nearest[i / DIMENSIONS];
  atomicAdd(&sums[centre * DIMENSIONS + i % DIMENSIONS], points[i]);
  if (i % DIMENSIONS == 0)
    atomicAdd(&sizes[centre], 1);
}

__global__ void divide(float *sums, const float *sizes) {
  sums[blockIdx.x * DIMENSIONS + threadIdx.x] /= fmaxf(sizes[blockIdx.x], 1);
}

struct ByHand : Data {
  void assign() {
    find_nearest<<<POINTS / THREADS + 1, THREADS>>>((int *)k.nearest.data, (float4 *)points.data,
                                                    (float4 *)k.centres.data);
  }
  void update() {
    float *centres = (float *)k.centres.data, *sizes = (float *)k.sizes.data;
    cudaMemsetAsync(centres, 0, sizeof(float[CLUSTERS][DIMENSIONS]));
    cudaMemsetAsync(sizes, 0, sizeof(float[CLUSTERS]));
    accumulate<<<POINTS * DIMENSIONS / THREADS, THREADS>>>(centres, sizes, (float *)points.data,
                                                           (int *)k.nearest.data);
    divide<<<CLUSTERS, DIMENSIONS>>>(centres, sizes);
  }
};

/* A coordinate's standard error is 0.016, and a coordinate is about 3. */
template <class Lloyd, bool ASSIGNS> struct Step : Lloyd {
  void step() {
    if (ASSIGNS)
      this->assign();
    this->update();
  }
  bool is_right() {
    bool near;
    step();
    check(cu_approx_equal(&this->truth, &this->k.centres, 0.006, &near));
    return near;
  }
};

constexpr char UPDATE[] = "k-means, 1M x 64, 256 centres, the update";
constexpr char STEP[] = "k-means, 1M x 64, 256 centres, a step";

} // namespace

VERSIONS(version<Step<Ours, false>>(UPDATE, "cumatrix"),
         version<Step<ByHand, false>>(UPDATE, "hand-written atomics"),
         version<Step<Ours, true>>(STEP, "cumatrix"),
         version<Step<ByHand, true>>(STEP, "hand-written"))
