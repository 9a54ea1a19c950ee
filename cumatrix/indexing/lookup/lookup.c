#include "cumatrix/indexing/lookup/lookup.h"
#include "base/threads.h"
#include <cumatrix/indexing.h>

enum { LOOKUPS_PER_THREAD = 1 << 14 };

static void look_up_range(const void *context, int64_t begin, int64_t end) {
  const Lookup job = *(const Lookup *)context;
  if (element_bytes(job.dst.type) == 4)
    for (int64_t i = begin; i < end; i++)
      look_up(&job, i, 4);
  else
    for (int64_t i = begin; i < end; i++)
      look_up(&job, i, 8);
}

static CuStatus look_up_on_host(const Lookup *job, IndexCheck check) {
  (void)check;
  parallel_for(job->indexes.count, LOOKUPS_PER_THREAD, look_up_range, job);
  return CUMATRIX_OK;
}

static CuStatus run_task(const void *context, const Indexes *indexes, IndexCheck check) {
  const CuMatrix *const *matrices = context, *dst = matrices[0], *src = matrices[1];
  const Lookup job = {flattened(operand_of(dst)), operand_of(src), *indexes};
  return HOST_OR_GPU(dst->device, look_up_on_host, look_up_on_gpu)(&job, check);
}

static CuStatus run_lookup(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *rows,
                           const CuMatrix *cols, OnBadIndex on_bad) {
  TRY(check_dst_and_src(dst, src, false));
  TRY(check_line(dst, "dst"));
  TRY(check_matrix(cols, "cols"));
  IndexedCall call = {dst,
                      "src",
                      side_of(src, true, rows, "rows"),
                      side_of(src, false, cols, "cols"),
                      element_count(dst),
                      .on_bad = on_bad};
  return run_indexed(&call, run_task, (const CuMatrix *[]){dst, src});
}

CuStatus cu_lookup(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *rows,
                   const CuMatrix *cols) {
  PUBLIC_CALL();
  return run_lookup(dst, src, rows, cols, REFUSE);
}

CuStatus cu_lookup_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *rows,
                         const CuMatrix *cols) {
  PUBLIC_CALL();
  return run_lookup(dst, src, rows, cols, GIVE_NAN);
}
