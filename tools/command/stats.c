/* cumatrix stats */
#include "arguments.h"
#include "command.h"
#include "histogram.h"
#include "source.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char usage[] =
    "Usage: cumatrix stats FILE [OPTION...]\n"
    "Prints the count, mean, std-dev (over n), min, max and a histogram of "
    "all the elements.\n" SOURCE_HELP "\n"
    "  --type TYPE        what to read them as: double by default, or int64\n"
    "                     for an int64 .npy whose integers no double holds\n"
    "  --key KEY          take only this entry of an archive\n" TEXT_HELP;

static void print_count(const char *name, int64_t count) {
  printf("%-9s%" PRId64 "\n", name, count);
}

static void print_summary(const CuMoments *moments, const Histogram *histogram) {
  print_count("count", moments->count);
  if (moments->count == 0)
    return;
  const char *names[] = {"mean", "std-dev", "min", "max"};
  double values[] = {moments->mean, moments->stddev, moments->min, moments->max};
  for (int i = 0; i < 4; i++)
    printf("%-9s%.15g\n", names[i], isnan(values[i]) ? NAN : values[i]);
  if (histogram->nans > 0)
    print_count("NaN", histogram->nans);
  if (histogram->infinities > 0)
    print_count("infinite", histogram->infinities);
  histogram_print(*histogram);
}

/* It lasts until the next call. */
static CuMatrix as_doubles(CuMatrix block) {
  static double buffer[BLOCK_ELEMENTS];
  if (block.type == CUMATRIX_DOUBLE)
    return block;
  CuMatrix doubles =
      cu_matrix_wrap(buffer, 1, block.cols, block.cols, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  check(cu_copy(&doubles, &block));
  return doubles;
}

void run_stats(int argc, char **argv) {
  Arguments arguments = {.names = {"type", "key", TEXT_OPTIONS}};
  if (!parse_arguments(&arguments, argc, argv, usage, 1, "a file, or - for standard input"))
    return;
  Source source;
  int type = option_type(&arguments);
  source_open(&source, &arguments, type == CUMATRIX_AS_STORED ? CUMATRIX_DOUBLE : type);
  CuMoments moments = {0}, part;
  Histogram histogram = histogram_empty();
  progress_start(0);
  while (source_next(&source)) {
    for (CuMatrix block; source_read(&source, &block);) {
      block = as_doubles(block);
      check(cu_moments(&block, &part));
      moments = cu_moments_merge(moments, part);
      histogram_add(&histogram, block.data, block.cols);
      progress_add(block.cols);
    }
  }
  cu_reader_close(source.reader);
  progress_clear();
  print_summary(&moments, &histogram);
}
