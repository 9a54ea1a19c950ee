#include "command.h"
#include <stdio.h>
#include <unistd.h>

static const double first_delay = 1.0, interval = 0.25;

static bool enabled, shown;
static int64_t done, expected;
static double start_time, next_time;

void progress_start(int64_t total) {
  enabled = isatty(STDERR_FILENO);
  expected = total;
  start_time = cu_profile_clock();
  next_time = start_time + first_delay;
}

void progress_add(int64_t elements) {
  done += elements;
  if (!enabled || cu_profile_clock() < next_time)
    return;
  next_time = cu_profile_clock() + interval;
  double rate = (double)done / (cu_profile_clock() - start_time);
  fprintf(stderr, "\r%.3g elements, %.3g a second", (double)done, rate);
  if (expected > 0)
    fprintf(stderr, ", %.0f%%, %.0f s left", 100 * (double)done / (double)expected,
            (double)(expected - done) / rate);
  fputs("\033[K", stderr);
  shown = true;
}

void progress_clear(void) {
  if (shown)
    fputs("\r\033[K", stderr);
  shown = false;
}
