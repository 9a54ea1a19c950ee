/* Cholesky factors of small matrices. Both versions work in place, so a step first copies them. */
#include "speed-tests/bench/program.cuh"
#include <cusolverDn.h>

namespace {

constexpr int COUNT = 32, ORDER = 8;

struct Data {
  CuMatrix covariances, factors;

  Data() {
    CuRand rng = cu_rand_seed(1);
    CuMatrix x;
    must(cu_matrix_init(&x, COUNT * ORDER, 4 * ORDER, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    must(cu_matrix_init(&covariances, COUNT * ORDER, ORDER, CUMATRIX_FLOAT, CUMATRIX_PACKED));
    must(cu_matrix_init(&factors, COUNT * ORDER, ORDER, CUMATRIX_FLOAT, CUMATRIX_PACKED));
    must(cu_rand_gaussian(&rng, &x, 0, 1));
    square(&covariances, &x);
    cu_matrix_free(&x);
  }
  ~Data() {
    cu_matrix_free(&covariances);
    cu_matrix_free(&factors);
  }
  static void square(const CuMatrix *c, const CuMatrix *x) {
    must(cu_add_mat_mat_batched(c, 1, x, CUMATRIX_NO_TRANS, x, CUMATRIX_TRANS, 0, COUNT));
  }
};

struct Ours : Data {
  void factor() {
    must(cu_cholesky_batched(&factors, COUNT));
  }
};

struct ByCusolver : Data {
  cusolverDnHandle_t handle;
  float **matrices;
  int *infos;

  ByCusolver() {
    float *on_host[COUNT];
    for (int i = 0; i < COUNT; i++)
      on_host[i] = (float *)factors.data + i * ORDER * ORDER;
    check_peer("cuSOLVER", cusolverDnCreate(&handle));
    check_peer("CUDA", cudaMalloc(&matrices, sizeof on_host));
    check_peer("CUDA", cudaMalloc(&infos, COUNT * sizeof *infos));
    check_peer("CUDA", cudaMemcpy(matrices, on_host, sizeof on_host, cudaMemcpyHostToDevice));
  }
  ~ByCusolver() {
    cusolverDnDestroy(handle);
    cudaFree(matrices);
    cudaFree(infos);
  }
  /* Its upper triangle is our lower one. */
  void factor() {
    check_peer("cuSOLVER", cusolverDnSpotrfBatched(handle, CUBLAS_FILL_MODE_UPPER, ORDER, matrices,
                                                   ORDER, infos, COUNT));
  }
};

template <class Method> struct Factors : Method {
  void step() {
    must(cu_copy(&this->factors, &this->covariances));
    this->factor();
  }
  bool is_right() {
    CuMatrix product;
    bool equal;
    step();
    for (int i = 0; i < COUNT; i++) {
      CuMatrix one = cu_matrix_range(&this->factors, i * ORDER, ORDER, 0, ORDER);
      must(cu_set_zero_above_diag(&one, 0));
    }
    must(cu_matrix_init(&product, COUNT * ORDER, ORDER, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    Data::square(&product, &this->factors);
    must(cu_approx_equal(&this->covariances, &product, 1e-6, &equal));
    cu_matrix_free(&product);
    return equal;
  }
};

constexpr char ROW[] = "Cholesky of 32 matrices of 8 x 8 float, after a copy";

} // namespace

VERSIONS(version<Factors<Ours>>(ROW, "cumatrix"),
         version<Factors<ByCusolver>>(ROW, "cuSOLVER potrfBatched"))
