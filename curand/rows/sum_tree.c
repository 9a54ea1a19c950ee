#include "curand/rows/sum_tree.h"
#include "base/memory.h"
#include "curand/fill/fill.h"

enum {
  HOST_BATCH_SEGMENTS = 1 << 15,
  GPU_BATCH_SEGMENTS = 1 << 21,
  SEGMENTS_WITHOUT_SCRATCH = 1 << 26
};

static const SegmentKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(segment_kernels);

/* A choice starts from a level of one segment. Shares need their row's totals, unless the kernel
   finds those itself. */
static int64_t top_width(const SumTree *tree) {
  int widest_in_one_pass = tree->kernels->widest_in_one_pass;
  if (tree->job.encoding == LOG_WEIGHTS)
    return SEGMENT;
  return tree->levels[0].cols <= widest_in_one_pass ? widest_in_one_pass : 1;
}

CuStatus open_sum_tree(SumTree *tree, const CuMatrix *weights, int64_t rows, Encoding encoding) {
  Backend backend;
  TRY(backend_enter(weights->device, &backend));
  const bool shared = weights->rows < rows; /* then every level has stride 0 */
  *tree = (SumTree){.kernels = kernels[backend][computes_in_double(weights->type)],
                    .levels = {{.cols = weights->cols, .stride = shared ? 0 : weights->stride}},
                    .job.encoding = encoding};
  Level *level = tree->levels;
  int64_t most = backend == BACKEND_CUDA ? GPU_BATCH_SEGMENTS : HOST_BATCH_SEGMENTS;
  if (encoding == ENCODED_GAMMAS && weights->cols <= top_width(tree))
    most = SEGMENTS_WITHOUT_SCRATCH;
  tree->batch_rows = smaller(rows, shared ? most : divide_up(most, segments_in_row(level)));
  int64_t column_bytes = (shared ? 1 : tree->batch_rows) * element_bytes(weights->type), bytes = 0;
  for (; level->cols > top_width(tree); level++, tree->top++) {
    level[1].cols = segments_in_row(level);
    level[1].stride = shared ? 0 : level[1].cols;
    bytes += 2 * level[1].cols * column_bytes;
  }
  int64_t choice_bytes = encoding == LOG_WEIGHTS ? tree->batch_rows * (int64_t)sizeof(double) : 0;
  int64_t index_bytes = tree->top ? choice_bytes / 2 : 0;
  TRY(memory_allocate(weights->device, (size_t)(choice_bytes + bytes + index_bytes),
                      &tree->scratch));
  if (!tree->scratch)
    return CUMATRIX_OK;
  char *next = (char *)tree->scratch + choice_bytes;
  for (level = tree->levels + 1; level <= tree->levels + tree->top; level++) {
    level->values = next;
    level->masses = next + level->cols * column_bytes;
    next += 2 * level->cols * column_bytes;
  }
  tree->job.choices = (RowDraws){.uniform = tree->scratch, .index = (int32_t *)next};
  return CUMATRIX_OK;
}

CuStatus run_on_level(SumTree *tree, SegmentTask task, int level, int above) {
  tree->job.task = task;
  tree->job.level = tree->levels[level];
  tree->job.above = above > level ? tree->levels[above] : (Level){0};
  return tree->kernels->run(&tree->job);
}

CuStatus build_levels(SumTree *tree, const CuMatrix *weights, int64_t row, int64_t rows) {
  if (row < weights->rows) {
    tree->job.rows = smaller(tree->batch_rows, weights->rows - row);
    tree->levels[0].values = element_address(weights, row, 0);
    for (int level = 0; level < tree->top; level++)
      TRY(run_on_level(tree, SUMMARISE, level, level + 1));
  }
  tree->job.rows = smaller(tree->batch_rows, rows - row);
  return CUMATRIX_OK;
}
