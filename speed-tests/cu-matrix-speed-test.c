/* Times the matrix operations. */
#include "speed-tests/operations.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { SMALL = 63, NARROW = 4 };

static void copy(void *operands) {
  Operands *o = operands;
  must(cu_copy(&o->c, &o->a));
}

/* Beyond the cache, a memory-bound operation's rate is also given as a share of a copy's. */
static void time_shape(const Options *options, const char *where, CuType type, const char *name,
                       int64_t rows, int64_t cols, int64_t depth) {
  Operands o = {.storage_count = 0};
  double elements = (double)(rows * cols), copy_seconds = NAN;
  for (const Operation *op = operations; op->name; op++) {
    char label[LABEL_BYTES];
    int length = snprintf(label, sizeof label, "%s %s %s %s %" PRId64 "x%" PRId64, where,
                          real_type_name(type), op->name, name, rows, cols);
    if (depth)
      snprintf(label + length, sizeof label - (size_t)length, "x%" PRId64, depth);
    if (!is_selected(options, label) || (op->terms > 0) != (depth > 0) ||
        (op->needs_square && (rows != cols || cols != depth)))
      continue;
    if (!o.storage_count) {
      must(operands_init(&o, &(Shape){.rows = rows, .cols = cols, .depth = depth}, type));
      if (!depth && rows != SMALL)
        copy_seconds = seconds_per_call(options, copy, &o);
    }
    double seconds = seconds_per_call(options, op->work, &o);
    double vectors = (double)(op->row_vectors * rows + op->col_vectors * cols);
    double rate = depth ? NAN : (op->matrices * elements + vectors) / seconds;
    double terms = depth ? op->terms * elements * (double)depth : NAN;
    Figure figures[] = {
        {"microseconds", " %10.2f us", 1e6 * seconds},
        {"gigabytes_per_second", " %8.1f GB/s", 1e-9 * rate * (double)cu_type_size(type)},
        {"percent_of_copy", " %4.0f%% of copy", 100 * rate * copy_seconds / (2 * elements)},
        {"gigaterms_per_second", " %8.1f Gterm/s", 1e-9 * terms / seconds}};
    report_line(options, label, figures, 4, true);
  }
  operands_free(&o);
}

static void time_everything(const Options *options, const char *where) {
  int device;
  must(cu_device_selected(&device));
  bool host = device == CUMATRIX_HOST;
  int64_t bytes = beyond_cache_bytes() / (host ? 8 : 4);
  int64_t order = host ? 600 : 3000, many = host ? 50000 : 1000000;
  for (CuType type = CUMATRIX_FLOAT; type <= CUMATRIX_DOUBLE; type++) {
    int64_t width = (int64_t)sqrt((double)bytes / (double)cu_type_size(type)) / 100 * 100;
    time_shape(options, where, type, "small", SMALL, SMALL, 0);
    time_shape(options, where, type, "square", width, width, 0);
    time_shape(options, where, type, "tall", width * width / NARROW, NARROW, 0);
    time_shape(options, where, type, "wide", NARROW, width * width / NARROW, 0);
    time_shape(options, where, type, "small", 31, 31, 31);
    time_shape(options, where, type, "square", order, order, order);
    time_shape(options, where, type, "tall", many, 10, 30);
    time_shape(options, where, type, "wide", 10, many, 30);
    time_shape(options, where, type, "deep", 30, 30, many);
  }
  time_workload(options, where);
}

int main(int argc, char **argv) {
  Options options = read_options(
      argc, argv,
      "Times every matrix operation on small, square, tall and wide matrices, and then a workload\n"
      "of random fills, pairwise distances and products: on the CPU, and then on the GPU.");
  return run_speed_test(&options, time_everything);
}
