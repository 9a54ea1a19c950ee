#include "cumatrix/reduce/gradients/xent.h"
#include "base/threads.h"
#include <cumatrix/elementwise.h>
#include <cumatrix/reduce.h>

enum { ROWS_WORTH_A_THREAD = 1 << 14 };

static void take_range(const void *context, int64_t begin, int64_t end) {
  const Xent job = *(const Xent *)context;
  for (int64_t row = begin; row < end; row++)
    take_target(&job, row);
}

static CuStatus take_targets_on_host(const Xent *job, IndexCheck check) {
  (void)check;
  parallel_for(job->dst.rows, ROWS_WORTH_A_THREAD, take_range, job);
  return CUMATRIX_OK;
}

static CuStatus run_task(const void *context, const Indexes *targets, IndexCheck check) {
  const CuMatrix *const *matrices = context, *dst = matrices[0], *log_post = matrices[1];
  const Xent job = {operand_of(dst), operand_of(log_post), *targets};
  return HOST_OR_GPU(dst->device, take_targets_on_host, take_targets_on_gpu)(&job, check);
}

static CuStatus diff_xent(const CuMatrix *dst, const CuMatrix *targets, const CuVector *log_post,
                          OnBadIndex on_bad) {
  CuMatrix column;
  TRY(check_real_matrix(dst, "dst"));
  TRY(check_matrix(targets, "targets"));
  TRY(check_vector(log_post, "log_post", &column));
  TRY(check_separate_input(&column, "log_post", dst, "dst"));
  REQUIRE(column.rows == dst->rows,
          "log_post has dimension %" PRId64 "; it needs %" PRId64 ", one entry for each row of dst",
          column.rows, dst->rows);
  REQUIRE(!views_overlap(&column, targets), "log_post overlaps targets");
  IndexedCall call = {dst,
                      "dst",
                      side_of(dst, true, NULL, "rows"),
                      side_of(dst, false, targets, "targets"),
                      dst->rows,
                      .on_bad = on_bad};
  TRY(run_indexed(&call, run_task, (const CuMatrix *[]){dst, &column}));
  return cu_apply_log(&column);
}

CuStatus cu_diff_xent(const CuMatrix *dst, const CuMatrix *targets, const CuVector *log_post) {
  PUBLIC_CALL();
  return diff_xent(dst, targets, log_post, REFUSE);
}

CuStatus cu_diff_xent_async(const CuMatrix *dst, const CuMatrix *targets,
                            const CuVector *log_post) {
  PUBLIC_CALL();
  return diff_xent(dst, targets, log_post, GIVE_NAN);
}
