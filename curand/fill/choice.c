/* Weighted choice, from an alias table. */
#include "base/gpu_graph.h"
#include "base/memory.h"
#include "curand/fill/part.h"
#include <cumatrix/copy.h>
#include <cumatrix/reduce.h>

DECLARE_CHOOSERS(alias)

/* The host builds a smaller table than this in less time than a GPU's launches take. */
enum { WEIGHTS_WORTH_A_GPU = 2048, MOST_WEIGHTS = 1 << 30 };

static CuStatus check_weight(double weight, int64_t index) {
  REQUIRE(weight >= 0 && weight <= DBL_MAX,
          "weights[%" PRId64 "] is %g; it must be finite and not negative", index, weight);
  return CUMATRIX_OK;
}

/* Checks the weights, and finds the job's `largest` and `unit`. */
static CuStatus inspect_weights(const CuMatrix *weights, AliasJob *job) {
  double least, greatest;
  int64_t smallest;
  TRY(cu_min(weights, &least, &smallest));
  TRY(check_weight(least, smallest));
  TRY(cu_max(weights, &greatest, &job->largest));
  TRY(check_weight(greatest, job->largest));
  REQUIRE(greatest > 0, "all %" PRId64 " weights are 0", job->count);
  job->unit = ldexp(1, (int)smaller(-1 - ilogb(greatest), DBL_MAX_EXP - 1));
  return CUMATRIX_OK;
}

/* `scratch` is on `builder`, with a double a column, and a table too if it must be uploaded. */
static CuStatus build_table(const CuAliasTable *table, const CuMatrix *weights, int builder,
                            double *scratch) {
  AliasJob job = {scratch, table->count, table->columns,
                  .table =
                      builder == table->device ? table->data : (void *)(scratch + table->columns)};
  CuMatrix copy = cu_matrix_wrap(scratch, job.count, 1, 1, CUMATRIX_DOUBLE, builder);
  TRY(cu_copy(&copy, weights));
  bool spares_a_wait =
      is_basic_type(weights->type) && weights->device == CUMATRIX_HOST && builder != CUMATRIX_HOST;
  TRY(inspect_weights(spares_a_wait ? weights : &copy, &job));
  const AliasKernels *kernels;
  TRY(enter_alias_kernels(builder, &kernels));
  TRY(kernels->build(&job));
  if (builder == table->device)
    return CUMATRIX_OK;
  TRY(gpu_enter(table->device));
  return gpu_copy(table->data, job.table, alias_bytes(table->columns));
}

static CuStatus make_table(CuAliasTable *table, const CuMatrix *weights, int device) {
  CuAliasTable made = {NULL, weights->rows, alias_columns(weights->rows), device};
  TRY(memory_allocate(device, alias_bytes(made.columns), &made.data));
  int builder = made.count >= WEIGHTS_WORTH_A_GPU ? device : CUMATRIX_HOST;
  size_t bytes =
      (size_t)made.columns * sizeof(double) + (builder != device) * alias_bytes(made.columns);
  void *scratch = NULL;
  CuStatus status = memory_allocate(builder, bytes, &scratch);
  if (status == CUMATRIX_OK)
    status = build_table(&made, weights, builder, scratch);
  memory_release(builder, scratch);
  if (status == CUMATRIX_OK)
    *table = made;
  else
    cu_alias_table_free(&made);
  return status;
}

/* A capture cannot wait for the GPU, and no replay should build the table again. */
static CuStatus make_during_capture(CuAliasTable *table, const CuMatrix *weights, int device) {
  if (weights->device != CUMATRIX_HOST)
    return gpu_refuse_capture("weights on a GPU must be made into a CuAliasTable before that");
  CuAliasTable on_host;
  TRY(make_table(&on_host, weights, CUMATRIX_HOST));
  CuAliasTable made = {NULL, on_host.count, on_host.columns, device};
  CuStatus status = gpu_upload_at_once(on_host.data, alias_bytes(made.columns), &made.data);
  cu_alias_table_free(&on_host);
  if (status == CUMATRIX_OK)
    *table = made;
  return status;
}

CuStatus cu_alias_table_init(CuAliasTable *table, const CuVector *weights, int device) {
  PUBLIC_CALL();
  REQUIRE_POINTER(table);
  *table = (CuAliasTable){0};
  CuMatrix column;
  Backend backend;
  TRY(check_vector(weights, "weights", &column));
  REQUIRE(weights->dim >= 1 && weights->dim <= MOST_WEIGHTS,
          "there are %" PRId64 " weights; there must be from 1 to 2^30", weights->dim);
  TRY(backend_enter(device, &backend));
  if (backend == BACKEND_CUDA && gpu_is_capturing())
    return make_during_capture(table, &column, device);
  return make_table(table, &column, device);
}

void cu_alias_table_free(CuAliasTable *table) {
  PUBLIC_CALL();
  if (!table)
    return;
  release_after_graphs(table->device, table->data);
  *table = (CuAliasTable){0};
}

static CuStatus check_indexes_fit(const CuMatrix *x, int64_t count) {
  REQUIRE(count <= most_indexed(x->type),
          "there are %" PRId64 " weights; for %s there can be at most %" PRId64, count,
          type_name(x->type), most_indexed(x->type));
  return CUMATRIX_OK;
}

static CuStatus fill_from_table(CuRand *rng, const CuMatrix *x, Placement *placement,
                                const CuAliasTable *table) {
  TRY(check_fill(rng, x, false));
  REQUIRE_POINTER(table);
  REQUIRE(table->data, "table is empty; cu_alias_table_init makes one");
  TRY(check_indexes_fit(x, table->count));
  CuMatrix home = cu_matrix_wrap(NULL, 0, 0, 0, x->type, table->device);
  if (placement ? !placement->is_empty : element_count(x) > 0) {
    TRY(check_same_device(x, "x", &home, "table"));
    if (rng->gpu_state && x->device != CUMATRIX_HOST) {
      TRY(gpu_enter(x->device));
      TRY(gpu_keep_for_graph(table->data));
    }
  }
  return run_placed_fill(
      rng, x, placement,
      &(Request){CHOOSERS(alias), (double[]){0, (double)table->columns}, .table = table->data});
}

CuStatus cu_rand_choice_from(CuRand *rng, const CuMatrix *x, const CuAliasTable *table) {
  PUBLIC_CALL();
  return fill_from_table(rng, x, NULL, table);
}

CuStatus cu_rand_choice_array(CuRand *rng, const CuArray *x, const CuSlice *part,
                              const CuAliasTable *table) {
  PUBLIC_CALL();
  Part opened;
  TRY(open_part(&opened, x, part));
  return fill_from_table(rng, &opened.x, &opened.placement, table);
}

CuStatus cu_rand_choice(CuRand *rng, const CuMatrix *x, const CuVector *weights) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  REQUIRE_POINTER(weights);
  TRY(check_indexes_fit(x, weights->dim));
  CuAliasTable table;
  TRY(cu_alias_table_init(&table, weights, element_count(x) > 0 ? x->device : CUMATRIX_HOST));
  CuStatus status = cu_rand_choice_from(rng, x, &table);
  cu_alias_table_free(&table);
  return status;
}
