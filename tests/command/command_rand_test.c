/* `cumatrix rand` writes, block by block, what one fill in C gives. */
#include "tests/files/folder.h"
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

enum { COLS = 1001, MOST_WORDS = 32 };

static char command[PATH_MAX];

/* Runs the command with the words of `line`, on the case's device. */
static void run_rand(const char *line, int64_t rows, int64_t cols) {
  char text[256], *words[MOST_WORDS] = {command};
  snprintf(text, sizeof text,
           "rand %s --rows %d --cols %d --seed 5 --stream 2 --skip 3 --device %s -o x.npy", line,
           (int)rows, (int)cols, test_device() == CUMATRIX_HOST ? "no" : "yes");
  int count = 1, status;
  for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
    words[count++] = word;
  pid_t child;
  assert_int_equal(posix_spawn(&child, command, NULL, NULL, words, environ), 0);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static void assert_command_gives(const char *line, const CuMatrix *x) {
  run_rand(line, x->rows, x->cols);
  CuMatrix written;
  assert_ok(cu_matrix_read(&written, "x.npy", CUMATRIX_AS_STORED));
  assert_int_equal(written.type, x->type);
  assert_matrix_is(&written, x->rows, x->cols, values_of(x));
}

/* `fill` uses rng and x. */
#define CHECK(line, rows, cols, type, fill)                                                        \
  do {                                                                                             \
    CuRand rng = cu_rand_stream(5, 2);                                                             \
    cu_rand_skip(&rng, 3);                                                                         \
    CuMatrix x = new_matrix(rows, cols, type);                                                     \
    assert_ok(fill);                                                                               \
    assert_command_gives(line, &x);                                                                \
    release_scratch();                                                                             \
  } while (0)

#define CHECK_FILL(line, type, sampler, ...)                                                       \
  CHECK(line, 300, COLS, CUMATRIX_##type, sampler(&rng, &x, __VA_ARGS__))

static CuVector list_of_three(void) {
  return vector_of(3, CUMATRIX_DOUBLE, (double[]){1, 0.5, 3});
}

/* Each process takes a second to open a GPU, and the table is the same for every device. */
static void every_distribution_equals_one_fill(void **state) {
  (void)state;
  skip_on_slow_backends();
  if (test_device() != CUMATRIX_HOST)
    skip();
  CHECK_FILL("uniform --lo -1 --hi 3", FLOAT, cu_rand_uniform, -1, 3);
  CHECK_FILL("gaussian --mean 1 --stddev 2 --type double", DOUBLE, cu_rand_gaussian, 1, 2);
  CHECK_FILL("truncated-gaussian --mean 1 --stddev 2 --lo 3", FLOAT, cu_rand_truncated_gaussian, 1,
             2, 3, INFINITY);
  CHECK_FILL("lognormal --log-mean 1 --log-stddev 2", FLOAT, cu_rand_lognormal, 1, 2);
  CHECK_FILL("exponential --scale 3", FLOAT, cu_rand_exponential, 3);
  CHECK_FILL("gamma --shape 2 --scale 3", FLOAT, cu_rand_gamma, 2, 3);
  CHECK_FILL("log-gamma --shape 0.01 --scale 3", FLOAT, cu_rand_log_gamma, 0.01, 3);
  CHECK_FILL("chi-square --df 3", FLOAT, cu_rand_chi_square, 3);
  CHECK_FILL("beta --a 2 --b 3", FLOAT, cu_rand_beta, 2, 3);
  CHECK_FILL("student-t --df 3", FLOAT, cu_rand_student_t, 3);
  CHECK_FILL("poisson --lambda 5.5", INT32, cu_rand_poisson, 5.5);
  CHECK_FILL("bernoulli --p 0.2 --type float", FLOAT, cu_rand_bernoulli, 0.2);
  CHECK_FILL("binomial --trials 70 --p 0.2", INT32, cu_rand_binomial, 70, 0.2);
  CHECK_FILL("integers --lo -4 --hi 3e9", DOUBLE, cu_rand_integers, -4, 3000000000);
  CHECK("bits", 300, COLS, CUMATRIX_INT32, cu_rand_bits(&rng, &x));
  CuVector list = list_of_three();
  CHECK_FILL("choice --weights 1,0.5,3", INT32, cu_rand_choice, &list);
  list = list_of_three();
  put_text("list.csv", "1\n0.5\n3\n");
  CHECK_FILL("choice --weights list.csv", INT32, cu_rand_choice, &list);
}

static void joint_distributions_equal_one_fill(void **state) {
  (void)state;
  skip_on_slow_backends();
  enum { ROWS = 300001 };
  CuVector list = list_of_three();
  CHECK("dirichlet --alpha 1,0.5,3", ROWS, 3, CUMATRIX_FLOAT, cu_rand_dirichlet(&rng, &x, &list));
  CHECK("permutation", 300, COLS, CUMATRIX_INT32, cu_rand_permutation(&rng, &x));

  CuMatrix table = new_matrix(ROWS, 3, CUMATRIX_DOUBLE);
  list = list_of_three();
  assert_ok(cu_copy_rows_from_vec(&table, &list));
  CHECK("categorical --log-weights 1,0.5,3", ROWS, 1, CUMATRIX_INT32,
        cu_rand_categorical(&rng, &x, &table));

  table = new_matrix(ROWS, 3, CUMATRIX_DOUBLE);
  CuRand noise = cu_rand_seed(1);
  assert_ok(cu_rand_gaussian(&noise, &table, 0, 3));
  assert_ok(cu_matrix_write(&table, "table.npy", CUMATRIX_BY_NAME));
  CHECK("categorical --log-weights table.npy", ROWS, 1, CUMATRIX_INT32,
        cu_rand_categorical(&rng, &x, &table));
}

static void the_engine_can_be_chosen(void **state) {
  (void)state;
  skip_on_slow_backends();
  CuRand rng = cu_rand_xoshiro(5, 2);
  cu_rand_skip(&rng, 3);
  CuMatrix x = new_matrix(300, COLS, CUMATRIX_FLOAT);
  assert_ok(cu_rand_gamma(&rng, &x, 2, 1));
  assert_command_gives("gamma --shape 2 --engine xoshiro", &x);
}

static void blocks_on_a_gpu_equal_one_fill(void **state) {
  (void)state;
  skip_unless_gpu();
  CHECK("gamma --shape 2 --scale 3", 4500, COLS, CUMATRIX_FLOAT, cu_rand_gamma(&rng, &x, 2, 3));
  CuVector list = list_of_three();
  CHECK_FILL("choice --weights 1,0.5,3", INT32, cu_rand_choice, &list);
}

int main(void) {
  /* The command is built beside this program. */
  if (readlink("/proc/self/exe", command, sizeof command - 1) < 0)
    return 1;
  memcpy(strrchr(command, '/'), "/cumatrix", sizeof "/cumatrix");
  const struct CMUnitTest cases[] = {cmocka_unit_test(every_distribution_equals_one_fill),
                                     cmocka_unit_test(joint_distributions_equal_one_fill),
                                     cmocka_unit_test(the_engine_can_be_chosen),
                                     cmocka_unit_test(blocks_on_a_gpu_equal_one_fill)};
  return RUN_IN_FOLDER(cases);
}
