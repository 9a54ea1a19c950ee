/* Categorical draws, by inversion down the tree of a row's partial sums. */
#include "base/memory.h"
#include "cumatrix/storage.h"
#include "curand/fill/fill.h"
#include "curand/rows/sum_tree.h"
#include <cumatrix/rand_joint.h>

static CuStatus draw_columns(CuRand *rng, const CuMatrix *out, const CuMatrix *log_weights,
                             SumTree *tree) {
  CuRand advanced = *rng;
  RowDraws *choices = &tree->job.choices;
  for (int64_t row = 0; row < out->rows; row += tree->batch_rows) {
    TRY(build_levels(tree, log_weights, row, out->rows));
    choices->out = cu_matrix_range(out, row, tree->job.rows, 0, 1);
    CuMatrix uniform =
        cu_matrix_wrap(choices->uniform, tree->job.rows, 1, 1, CUMATRIX_DOUBLE, out->device);
    TRY(cu_rand_uniform(&advanced, &uniform, 0, 1));
    for (int level = tree->top; level >= 0; level--)
      TRY(run_on_level(tree, CHOOSE, level, level));
  }
  *rng = advanced;
  return CUMATRIX_OK;
}

static CuStatus draw_with_tree(CuRand *rng, const CuMatrix *out, const CuMatrix *log_weights) {
  SumTree tree;
  TRY(open_sum_tree(&tree, log_weights, out->rows, LOG_WEIGHTS));
  CuStatus status = draw_columns(rng, out, log_weights, &tree);
  memory_release(out->device, tree.scratch);
  return status;
}

CuStatus cu_rand_categorical(CuRand *rng, const CuMatrix *x, const CuMatrix *log_weights) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  TRY(check_real_or_half_matrix(log_weights, "log_weights"));
  REQUIRE(is_line(x) && (element_count(x) == log_weights->rows || log_weights->rows == 1),
          "x is %" PRId64 " x %" PRId64 "; it must be one column or row, with an element for each "
          "of the %" PRId64 " rows of log_weights",
          x->rows, x->cols, log_weights->rows);
  REQUIRE(log_weights->cols <= most_indexed(x->type),
          "log_weights has %" PRId64 " columns; it can have at most %" PRId64, log_weights->cols,
          most_indexed(x->type));
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  REQUIRE(log_weights->cols > 0, "log_weights has no columns to choose from");
  TRY(check_same_device(x, "x", log_weights, "log_weights"));
  REQUIRE(!views_overlap(x, log_weights), "x overlaps log_weights");
  CuMatrix out = x->cols == 1 ? *x : cu_matrix_wrap(x->data, x->cols, 1, 1, x->type, x->device);
  TRY(check_generator(rng, x->device));
  __attribute__((cleanup(cu_matrix_free))) CuMatrix widened = {0};
  TRY(bring_to_device_as(log_weights, traits_of(log_weights->type).computed_in, x->device,
                         &widened));
  return draw_with_tree(rng, &out, &widened);
}
