/* Replays of the calls that never wait equal direct calls. */
#include "tests/indexing/samples.h"
#include "tests/support/graph.h"

enum { REPLAYS = 3, SIDE = 90, CALLS = 14 };

/* Each call writes a square of `out` of its own, or that square's first column. */
static void make_every_call(const CuMatrix *out, const CuMatrix *x, const CuMatrix *a,
                            const CuMatrix *b, const CuVector *bad_count) {
  CuMatrix m[CALLS], v[CALLS], line = cu_matrix_range(x, 0, 1, 0, SIDE);
  for (int i = 0; i < CALLS; i++) {
    m[i] = cu_matrix_range(out, i * SIDE, SIDE, 0, SIDE);
    v[i] = cu_matrix_range(&m[i], 0, SIDE, 0, 1);
  }
  assert_ok(cu_copy_rows_async(&m[0], x, a));
  assert_ok(cu_copy_cols_async(&m[1], x, a));
  assert_ok(cu_add_rows_async(&m[2], 2, x, a));
  assert_ok(cu_add_cols_async(&m[3], x, a));
  assert_ok(cu_lookup_async(&v[4], x, a, b));
  assert_ok(cu_add_row_ranges_async(&m[5], x, a, b));
  assert_ok(cu_sum_column_ranges_async(&m[6], x, a, b));
  assert_ok(cu_copy_to_rows_async(&m[7], x, a, bad_count));
  assert_ok(cu_add_to_rows_async(&m[8], 2, x, a, bad_count));
  assert_ok(cu_copy_to_elements_async(&m[9], &line, a, b, bad_count));
  assert_ok(cu_add_elements_async(&m[10], 2, &line, NULL, b, bad_count));
  assert_ok(cu_add_counts_async(&v[11], a, bad_count));
  assert_ok(cu_add_pair_counts_async(&m[12], a, b, bad_count));
  assert_ok(cu_add_histogram(&v[13], x, -5, 5));
}

static void replays_read_the_indexes_anew(void **state) {
  (void)state;
  start_graph_case();
  Sample x = random_sample(SIDE, SIDE, CUMATRIX_FLOAT);
  CuMatrix a = new_matrix(SIDE, 1, CUMATRIX_INT32), b = new_matrix(SIDE, 1, CUMATRIX_INT64), out[2];
  CuVector bad_counts[2];
  for (int i = 0; i < 2; i++) {
    out[i] = new_matrix(CALLS * SIDE, SIDE, CUMATRIX_FLOAT);
    bad_counts[i] = new_vector(1, CUMATRIX_INT64);
  }
  begin_capture();
  assert_fails(cu_add_counts(&bad_counts[0], &a), CUMATRIX_UNSUPPORTED, "_async");
  make_every_call(&out[0], &x.m, &a, &b, &bad_counts[0]);
  cudaGraphExec_t replay = end_capture();
  CuRand rng = cu_rand_seed(1);
  for (int k = 0; k < REPLAYS; k++) {
    assert_ok(cu_rand_int64(&rng, &b, -3, SIDE + 3));
    assert_ok(cu_copy(&a, &b));
    assert_ok(cu_rand_int64(&rng, &b, -3, SIDE + 3));
    assert_cuda(cudaGraphLaunch(replay, NULL));
    make_every_call(&out[1], &x.m, &a, &b, &bad_counts[1]);
    assert_same_matrices(&out[0], &out[1]);
    assert_same_matrices(CUMATRIX_ANY(&bad_counts[0]), CUMATRIX_ANY(&bad_counts[1]));
  }
  assert_true(values_of(CUMATRIX_ANY(&bad_counts[0]))[0] > 0);
  assert_cuda(cudaGraphExecDestroy(replay));
}

static void indexes_on_the_host_need_the_form_that_waits(void **state) {
  (void)state;
  start_graph_case();
  int32_t index = 0;
  CuVector list = cu_vector_wrap(&index, 1, 1, CUMATRIX_INT32, CUMATRIX_HOST);
  CuVector counts = new_vector(1, CUMATRIX_INT32), bad_count = new_vector(1, CUMATRIX_INT64);
  assert_refused(cu_add_counts_async(&counts, &list, &bad_count), "indexes is on device -1");
  assert_ok(cu_add_counts(&counts, &list));
  assert_near(values_of(CUMATRIX_ANY(&counts))[0], 1, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(replays_read_the_indexes_anew),
      cmocka_unit_test(indexes_on_the_host_need_the_form_that_waits)};
  return RUN_ON_BACKENDS(cases);
}
