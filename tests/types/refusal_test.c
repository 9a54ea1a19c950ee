/* Every call that does not take float16, bfloat16, int64 or uint8 refuses it by name. */
#include "tests/files/folder.h"
#include "tests/types/halves.h"

static const char *const names[] = {"float16", "bfloat16", "int64", "uint8"};

/* A call's i-th matrix or vector is of `type` if bit i of `chosen` is set, and otherwise float. */
static struct {
  CuType type;
  unsigned chosen, made;
} operands;

static const CuMatrix *next_matrix(void) {
  CuMatrix *m = scratch(1, sizeof *m);
  CuType type = operands.chosen >> operands.made++ & 1 ? operands.type : CUMATRIX_FLOAT;
  *m = matrix_of(2, 2, type, (double[]){2, 1, 1, 2});
  return m;
}

static const CuVector *next_vector(void) {
  CuVector *v = scratch(1, sizeof *v);
  *v = cu_matrix_row(next_matrix(), 0);
  return v;
}

#define M next_matrix()
#define V next_vector()
#define CHECK(call) check_call(call, __LINE__)

static void check_call(CuStatus status, int line) {
  if (operands.chosen & ((1U << operands.made) - 1))
    check_fails(status, CUMATRIX_BAD_ARGUMENT, names[operands.type - CUMATRIX_FLOAT16], __FILE__,
                line);
  else
    check_ok(status, __FILE__, line);
  operands.made = 0;
}

static void try_elementwise_calls(void) {
  CHECK(cu_add(M, 1));
  CHECK(cu_scale(M, 1));
  CHECK(cu_add_mat(M, 1, M, CUMATRIX_NO_TRANS));
  CHECK(cu_add_vec(M, 1, M, 1));
  CHECK(cu_add_mat_mat_elements(M, 1, M, M, 1));
  CHECK(cu_mul_elements(M, M));
  CHECK(cu_div_elements(M, M));
  CHECK(cu_invert_elements(M));
  CHECK(cu_max_elements(M, M));
  CHECK(cu_min_elements(M, M));
  CHECK(cu_equal_element_mask(M, M, M));
  CHECK(cu_pow(M, M, 1));
  CHECK(cu_apply_pow(M, 1));
  CHECK(cu_exp(M, M));
  CHECK(cu_apply_exp(M));
  CHECK(cu_log(M, M));
  CHECK(cu_apply_log(M));
  CHECK(cu_abs(M, M));
  CHECK(cu_apply_abs(M));
  CHECK(cu_floor(M, M, 1));
  CHECK(cu_apply_floor(M, 1));
  CHECK(cu_ceiling(M, M, 1));
  CHECK(cu_apply_ceiling(M, 1));
  CHECK(cu_heaviside(M, M));
  CHECK(cu_apply_heaviside(M));
  CHECK(cu_sigmoid(M, M));
  CHECK(cu_tanh(M, M));
  CHECK(cu_soft_hinge(M, M));
  CHECK(cu_expm1(M, M));
  CHECK(cu_log1p(M, M));
  CHECK(cu_sin(M, M));
  CHECK(cu_cos(M, M));
  CHECK(cu_lgamma(M, M));
  CHECK(cu_normal_cdf(M, M));
  CHECK(cu_normal_quantile(M, M));
  CHECK(cu_round(M, M, CUMATRIX_UPWARD));
  CHECK(cu_diff_sigmoid(M, M, M));
  CHECK(cu_diff_tanh(M, M, M));
  CHECK(cu_add_vec_to_rows(M, 1, V, 1));
  CHECK(cu_add_vec_to_cols(M, 1, V, 1));
  CHECK(cu_mul_rows_vec(M, V));
  CHECK(cu_mul_cols_vec(M, V));
  CHECK(cu_div_rows_vec(M, V));
  CHECK(cu_div_cols_vec(M, V));
}

static void try_other_calls(void) {
  const CuVector indexes = new_vector(2, CUMATRIX_INT32);
  CuRand rng = cu_rand_seed(1);
  double number;
  int64_t integer;
  bool truth;
  CHECK(cu_min(M, &number, &integer));
  CHECK(cu_max(M, &number, &integer));
  CHECK(cu_norm(M, 1, &number));
  CHECK(cu_frobenius_norm(M, &number));
  CHECK(cu_dot(M, M, &number));
  CHECK(cu_trace_mat_mat(M, M, CUMATRIX_NO_TRANS, &number));
  CHECK(cu_approx_equal(M, M, 1, &truth));
  CHECK(cu_add_row_sum_mat(V, 1, M, 1));
  CHECK(cu_add_col_sum_mat(V, 1, M, 1));
  CHECK(cu_add_diag_mat2(V, 1, M, CUMATRIX_NO_TRANS, 1));
  CHECK(cu_add_diag_mat_mat(V, 1, M, CUMATRIX_NO_TRANS, M, CUMATRIX_NO_TRANS, 1));
  CHECK(cu_mean_var_per_row(V, V, M));
  CHECK(cu_mean_var_per_col(V, V, M));
  CHECK(cu_min_per_row(V, &indexes, M));
  CHECK(cu_min_per_col(V, &indexes, M));
  CHECK(cu_max_per_row(V, &indexes, M));
  CHECK(cu_max_per_col(V, &indexes, M));
  CHECK(cu_find_row_max_id(&indexes, M));
  CHECK(cu_norm_per_row(V, M, 1));
  CHECK(cu_norm_per_col(V, M, 1));
  CHECK(cu_softmax_per_row(M, M));
  CHECK(cu_log_softmax_per_row(M, M));
  CHECK(cu_diff_softmax_per_row(M, M, M));
  CHECK(cu_diff_log_softmax_per_row(M, M, M));
  CHECK(cu_softmax(V, V));
  CHECK(cu_log_softmax(V, V));
  CHECK(cu_log_sum_exp_per_row(V, M));
  CHECK(cu_log_sum_exp(V, &number));
  CHECK(cu_cumsum_per_row(M, M));
  CHECK(cu_cumsum(V, V));
  CHECK(cu_add_mat_mat(M, 1, M, CUMATRIX_NO_TRANS, M, CUMATRIX_NO_TRANS, 1));
  CHECK(cu_add_mat_vec(V, 1, M, CUMATRIX_NO_TRANS, V, 1));
  CHECK(cu_add_vec_vec(M, 1, V, V));
  CHECK(cu_sym_add_mat2(M, 1, M, CUMATRIX_NO_TRANS, 1));
  CHECK(cu_cholesky(M));
  CHECK(cu_triangular_solve(M, CUMATRIX_LEFT, M, CUMATRIX_NO_TRANS));
  CHECK(cu_factor_covariance(M, &integer));
  CHECK(cu_pairwise(M, M, M, CUMATRIX_L1));
  CHECK(cu_nearest_rows(V, &indexes, M, M, CUMATRIX_L1));
  CHECK(cu_add_rows(M, 1, M, &indexes));
  CHECK(cu_add_cols(M, M, &indexes));
  CHECK(cu_rand_correlated_gaussian(&rng, M, V, M));
  if (operands.type == CUMATRIX_INT64)
    return;
  CHECK(cu_copy_rows(M, M, &indexes));
  CHECK(cu_copy_cols(M, M, &indexes));
  CHECK(cu_swap_elements(M, M));
}

static void operations_refuse_them_in_any_place(void **state) {
  (void)state;
  skip_on_slow_backends();
  static const unsigned choices[] = {1, 2, 4, 7};
  EACH_STORAGE_TYPE(type)
  for (int i = 0; i < COUNT_OF(choices); i++) {
    operands.type = type;
    operands.chosen = choices[i];
    try_elementwise_calls();
    try_other_calls();
    release_scratch();
  }
}

static void only_npy_and_raw_files_hold_them(void **state) {
  (void)state;
  static const char *const refusing[] = {"a.mat", "a.txt", "a.ark", "a.csv", "a.tsv"};
  const uint64_t bits[] = {0x7ff4000000017c01, UINT64_MAX - 1};
  EACH_STORAGE_TYPE(type) {
    CuMatrix m = matrix_of_bits(1, 2, type, bits), back;
    const char *name = names[type - CUMATRIX_FLOAT16];
    for (int i = 0; i < COUNT_OF(refusing); i++)
      assert_refused(cu_matrix_write(&m, refusing[i], CUMATRIX_BY_NAME), name);
    size_t length;
    assert_ok(cu_matrix_write(&m, "a.raw", CUMATRIX_BY_NAME));
    assert_memory_equal(file_contents("a.raw", &length), bits, 2 * cu_type_size(type));
    if (type == CUMATRIX_BFLOAT16) {
      assert_refused(cu_matrix_write(&m, "a.npy", CUMATRIX_BY_NAME), name);
      continue;
    }
    assert_ok(cu_matrix_write(&m, "a.npy", CUMATRIX_BY_NAME));
    assert_ok(cu_matrix_read(&back, "a.npy", (int)type));
    assert_memory_equal(bits_in(&back), bits, 2 * cu_type_size(type));
    cu_matrix_free(&back);
  }
}

static void any_file_reads_as_them_if_its_values_fit(void **state) {
  (void)state;
  static const char *const unfit[] = {"1e5 1\n", "3.4e38 1\n", "9223372036854775808.0 1\n",
                                      "256 1\n"};
  EACH_STORAGE_TYPE(type) {
    CuMatrix m;
    assert_ok(cu_matrix_read(&m, put_text("a.txt", "3 255\n"), (int)type));
    assert_int_equal(m.type, type);
    assert_memory_equal(values_of(&m), ((double[]){3, 255}), 2 * sizeof(double));
    cu_matrix_free(&m);
    put_text("a.txt", unfit[type - CUMATRIX_FLOAT16]);
    assert_int_not_equal(cu_matrix_read(&m, "a.txt", (int)type), CUMATRIX_OK);
    assert_non_null(strstr(cu_last_error(), names[type - CUMATRIX_FLOAT16]));
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(operations_refuse_them_in_any_place),
      cmocka_unit_test(only_npy_and_raw_files_hold_them),
      cmocka_unit_test(any_file_reads_as_them_if_its_values_fit),
  };
  return RUN_IN_FOLDER(cases);
}
