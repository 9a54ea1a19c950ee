/* Scrambled Sobol points, beside cuRAND's. Those have one fixed scramble, lie a dimension to a row,
   and need the 64-bit generator for doubles. */
#include "speed-tests/bench/program.cuh"
#include <curand.h>
#include <math.h>

namespace {

template <CuType type, bool gaussian, int points, int dimensions> struct Points {
  CuMatrix x;

  Points() {
    must(cu_matrix_init(&x, points, dimensions, type, CUMATRIX_UNDEFINED));
  }
  ~Points() {
    cu_matrix_free(&x);
  }
  /* Pseudorandom numbers would miss the mean by about the root of 1 / elements. */
  bool has_right_moments() {
    CuMoments found;
    must(cu_moments(&x, &found));
    return fabs(found.mean - (gaussian ? 0 : 0.5)) < 2.0 / points &&
           fabs(found.stddev - (gaussian ? 1 : sqrt(1 / 12.0))) < 0.01;
  }
};

template <CuType type, bool gaussian, int points, int dimensions>
struct Ours : Points<type, gaussian, points, dimensions> {
  CuSobol sobol = cu_sobol_scrambled(1, 0);

  void step() {
    sobol.position %= CUMATRIX_SOBOL_POINTS;
    must(gaussian ? cu_sobol_gaussian(&sobol, &this->x) : cu_sobol_uniform(&sobol, &this->x));
  }
  bool is_right() {
    step();
    return this->has_right_moments();
  }
};

template <CuType type, bool gaussian, int points, int dimensions>
struct ByCurand : Points<type, gaussian, points, dimensions> {
  curandGenerator_t generator;

  ByCurand() {
    check_peer("cuRAND",
               curandCreateGenerator(&generator, type == CUMATRIX_FLOAT
                                                     ? CURAND_RNG_QUASI_SCRAMBLED_SOBOL32
                                                     : CURAND_RNG_QUASI_SCRAMBLED_SOBOL64));
    check_peer("cuRAND", curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
  }
  ~ByCurand() {
    curandDestroyGenerator(generator);
  }
  void step() {
    const size_t n = (size_t)points * dimensions;
    float *floats = (float *)this->x.data;
    double *doubles = (double *)this->x.data;
    if (type == CUMATRIX_FLOAT)
      check_peer("cuRAND", gaussian ? curandGenerateNormal(generator, floats, n, 0, 1)
                                    : curandGenerateUniform(generator, floats, n));
    else
      check_peer("cuRAND", gaussian ? curandGenerateNormalDouble(generator, doubles, n, 0, 1)
                                    : curandGenerateUniformDouble(generator, doubles, n));
  }
  bool is_right() {
    step();
    return this->has_right_moments();
  }
};

} // namespace

#define ROW(title, ...)                                                                            \
  version<Ours<__VA_ARGS__>>("Sobol " title, "cumatrix"),                                          \
      version<ByCurand<__VA_ARGS__>>("Sobol " title, "cuRAND")

VERSIONS(ROW("uniform float, 2^25 points x 3", CUMATRIX_FLOAT, false, 1 << 25, 3),
         ROW("uniform float, 2^13 points x 20,000", CUMATRIX_FLOAT, false, 1 << 13, 20000),
         ROW("uniform float, 1024 points x 8", CUMATRIX_FLOAT, false, 1024, 8),
         ROW("uniform double, 2^19 points x 252", CUMATRIX_DOUBLE, false, 1 << 19, 252),
         ROW("Gaussian float, 2^19 points x 252", CUMATRIX_FLOAT, true, 1 << 19, 252),
         ROW("Gaussian double, 2^19 points x 252", CUMATRIX_DOUBLE, true, 1 << 19, 252))
