/* Dirichlet draws: gamma variates, divided by their row's sum. */
#include "base/gpu_graph.h"
#include "base/memory.h"
#include "curand/fill/fill.h"
#include "curand/rows/sum_tree.h"
#include <cumatrix/copy.h>
#include <cumatrix/rand_joint.h>

DECLARE_CHOOSERS(dirichlet)
DECLARE_CHOOSERS(dirichlet_each)

static CuStatus draw_shares(CuRand *rng, const CuMatrix *x, const Request *gammas, SumTree *tree) {
  CuRand advanced = *rng;
  TRY(run_fill(&advanced, x, gammas));
  for (int64_t row = 0; row < x->rows; row += tree->batch_rows) {
    TRY(build_levels(tree, x, row, x->rows));
    TRY(run_on_level(tree, NORMALISE, 0, tree->top));
  }
  *rng = advanced;
  return CUMATRIX_OK;
}

static CuStatus draw_with_tree(CuRand *rng, const CuMatrix *x, const Request *gammas) {
  SumTree tree;
  TRY(open_sum_tree(&tree, x, x->rows, ENCODED_GAMMAS));
  CuStatus status = draw_shares(rng, x, gammas, &tree);
  memory_release(x->device, tree.scratch);
  return status;
}

static CuStatus draw_dirichlet(CuRand *rng, const CuMatrix *x, const Request *gammas) {
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  TRY(check_generator(rng, x->device));
  if (!is_half_type(x->type))
    return draw_with_tree(rng, x, gammas);
  __attribute__((cleanup(cu_matrix_free))) CuMatrix floats = {0};
  TRY(cu_matrix_init_on(&floats, x->rows, x->cols, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED, x->device));
  TRY(draw_with_tree(rng, &floats, gammas));
  return cu_copy(x, &floats);
}

static CuStatus check_dirichlet(const CuRand *rng, const CuMatrix *x) {
  TRY(check_fill(rng, x, false));
  TRY(check_real_or_half_matrix(x, "x"));
  REQUIRE(x->cols <= INT32_MAX, "x has %" PRId64 " columns; it can have at most %d", x->cols,
          INT32_MAX);
  return CUMATRIX_OK;
}

CuStatus cu_rand_dirichlet_each(CuRand *rng, const CuMatrix *x, const CuMatrix *alpha) {
  PUBLIC_CALL();
  TRY(check_dirichlet(rng, x));
  TRY(check_operand(x, "alpha", alpha));
  return draw_dirichlet(
      rng, x,
      &(Request){CHOOSERS(dirichlet_each), NULL, &(CuArgument){.matrix = alpha}, 1, .table = NULL});
}

/* Each alpha is a gamma's shape, under its own name. */
static CuStatus check_alphas(const CuMatrix *on_host, CuType type) {
  CuDistribution gamma = *cu_distribution_named("gamma");
  gamma.parameters[0].name = "alpha";
  return cu_rand_check(&gamma, type, (CuArgument[]){{.matrix = on_host}, {.number = 1}});
}

static bool is_captured(const CuMatrix *x) {
  return x->rows > 0 && x->device != CUMATRIX_HOST && gpu_is_capturing();
}

static CuStatus draw_with_alphas(CuRand *rng, const CuMatrix *x, const CuMatrix *alpha,
                                 double *copy) {
  CuMatrix on_host = cu_matrix_wrap(copy, 1, x->cols, x->cols, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  TRY(cu_copy(&on_host, alpha));
  TRY(check_alphas(&on_host, x->type));
  bool symmetric = true;
  for (int64_t i = 1; i < x->cols && symmetric; i++)
    symmetric = copy[i] == copy[0];
  REQUIRE(!symmetric || copy[0] > 0, "every alpha is 0");
  if (symmetric || x->rows == 0)
    return draw_dirichlet(rng, x, &(Request){CHOOSERS(dirichlet), .parameter = copy});
  if (is_captured(x)) {
    CuMatrix uploaded = on_host;
    uploaded.device = x->device;
    TRY(gpu_upload_for_graph(x->device, copy, (size_t)x->cols * sizeof *copy, &uploaded.data));
    return cu_rand_dirichlet_each(rng, x, &uploaded);
  }
  __attribute__((cleanup(cu_matrix_free))) CuMatrix on_device = {0};
  TRY(cu_matrix_init_on(&on_device, 1, x->cols, traits_of(x->type).computed_in, CUMATRIX_UNDEFINED,
                        x->device));
  TRY(cu_copy(&on_device, alpha->device == x->device ? alpha : &on_host));
  return cu_rand_dirichlet_each(rng, x, &on_device);
}

CuStatus cu_rand_dirichlet(CuRand *rng, const CuMatrix *x, const CuVector *alpha) {
  PUBLIC_CALL();
  CuMatrix column;
  TRY(check_dirichlet(rng, x));
  TRY(check_vector(alpha, "alpha", &column));
  REQUIRE(alpha->dim == x->cols, "alpha has %" PRId64 " entries but x has %" PRId64 " columns",
          alpha->dim, x->cols);
  if (x->cols == 0)
    return CUMATRIX_OK;
  if (x->rows > 0)
    TRY(check_generator(rng, x->device));
  if (alpha->device != CUMATRIX_HOST && is_captured(x))
    return gpu_refuse_capture("only cu_rand_dirichlet_each can then take an alpha on a GPU");
  void *copy;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)x->cols * sizeof(double), &copy));
  CuStatus status = draw_with_alphas(rng, x, &column, copy);
  memory_release(CUMATRIX_HOST, copy);
  return status;
}
