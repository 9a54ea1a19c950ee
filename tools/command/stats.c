/* cumatrix stats */
#include "arguments.h"
#include "command.h"
#include "histogram.h"
#include "source.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char usage[] = "Usage: cumatrix stats FILE [OPTION...]\n"
                            "Prints the count, mean, std-dev (over n), min, max and a histogram of "
                            "all the elements.\n" SOURCE_HELP "\n"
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

void run_stats(int argc, char **argv) {
  Arguments arguments = {.names = {"key", TEXT_OPTIONS}};
  if (!parse_arguments(&arguments, argc, argv, usage, 1, "a file, or - for standard input"))
    return;
  Source source;
  source_open(&source, &arguments, CUMATRIX_DOUBLE);
  CuMoments moments = {0}, part;
  Histogram histogram = histogram_empty();
  progress_start(0);
  while (source_next(&source)) {
    for (CuMatrix block; source_read(&source, &block);) {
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
