/* A randomized SVD, with both sets of vectors. */
#include "speed-tests/bench/program.cuh"
#include "tools/examples/randomized_svd.h"
#include <cusolverDn.h>
#include <vector>

namespace {

constexpr int ROWS = 20000, COLS = 2000, TRUE_RANK = 200;

struct Data {
  CuRand rng = cu_rand_seed(1);
  CuMatrix a;

  Data(int rows, int cols) {
    check(cu_matrix_init(&a, rows, cols, CUMATRIX_FLOAT, CUMATRIX_PACKED));
    build_test_matrix(&rng, &a, TRUE_RANK);
  }
  ~Data() {
    cu_matrix_free(&a);
  }
};

struct Ours : Data {
  RandomizedSvd svd = new_randomized_svd(&a);

  Ours() : Data(ROWS, COLS) {}
  ~Ours() {
    free_randomized_svd(&svd);
  }
  void step() {
    randomized_svd(&rng, &svd, &a);
  }
  bool is_right() {
    step();
    return worst_error(&svd.s, TRUE_RANK) < 1e-4;
  }
};

/* cuSOLVER is column-major, so it sees the transposes of these matrices. */
struct ByCusolver : Data {
  cusolverDnHandle_t handle;
  cusolverDnParams_t params;
  CuMatrix u, v;
  CuVector s, work, info;
  std::vector<char> host_work;

  template <class Routine, class... Rest> void call(Routine routine, Rest... rest) {
    constexpr cudaDataType FLOAT = CUDA_R_32F;
    check_peer("cuSOLVER", routine(handle, params, 'S', 'S', ROWS, COLS, RANK, OVERSAMPLING,
                                   POWER_ITERATIONS, FLOAT, a.data, ROWS, FLOAT, s.data, FLOAT,
                                   u.data, ROWS, FLOAT, v.data, COLS, FLOAT, rest...));
  }
  ByCusolver() : Data(COLS, ROWS) {
    size_t gpu_bytes, host_bytes;
    check_peer("cuSOLVER", cusolverDnCreate(&handle));
    check_peer("cuSOLVER", cusolverDnCreateParams(&params));
    check(cu_matrix_init(&u, WIDTH, ROWS, CUMATRIX_FLOAT, CUMATRIX_PACKED));
    check(cu_matrix_init(&v, WIDTH, COLS, CUMATRIX_FLOAT, CUMATRIX_PACKED));
    check(cu_vector_init(&s, COLS, CUMATRIX_FLOAT, 0));
    check(cu_vector_init(&info, 1, CUMATRIX_INT32, 0));
    call(cusolverDnXgesvdr_bufferSize, &gpu_bytes, &host_bytes);
    check(cu_vector_init(&work, gpu_bytes, CUMATRIX_UINT8, 0));
    host_work.resize(host_bytes);
  }
  ~ByCusolver() {
    cusolverDnDestroyParams(params);
    cusolverDnDestroy(handle);
    for (CuMatrix *m : {&u, &v})
      cu_matrix_free(m);
    for (CuVector *vector : {&s, &work, &info})
      cu_vector_free(vector);
  }
  void step() {
    call(cusolverDnXgesvdr, work.data, work.dim, host_work.data(), host_work.size(),
         (int *)info.data);
  }
  /* The second step shows that the first has left the matrix as it was. */
  bool is_right() {
    step();
    step();
    return worst_error(&s, TRUE_RANK) < 1e-4;
  }
};

constexpr char ROW[] = "randomized SVD, 20,000 x 2,000 float, rank 50 + 10, 2 power iterations";

} // namespace

VERSIONS(version<Ours>(ROW, "cumatrix"), version<ByCusolver>(ROW, "cuSOLVER gesvdr"))
