/* Every sampler against its distribution function, in each type and at each point of its grid. */
#include "tests/statistics/evidence.h"
#include "tests/statistics/subjects.h"
#include <math.h>

/* Returns the lesser p-value, and adds to `total` the draws that it took. */
static double try_point(const Subject *subject, int point, CuType type, double draws,
                        double *total) {
  const double *p = subject->law->grid[point].p;
  CuRand rng = generator_for(point * 3 + (int)type);
  CuMatrix x = new_batch(type, draws), counts = new_counts();
  const Bins *bins = bins_for(subject->law, p, type, draws < 1e5 ? 0.05 : 0.01, 0.01 / draws);
  int64_t drawn = 0;
  for (; (double)drawn < draws; drawn += x.rows * x.cols) {
    assert_ok(fill_subject(subject, &rng, &x, p));
    count_values(&counts, bins, &x);
  }
  Fit fit = judge_fit(bins, values_of(&counts));
  double least = fmin(fit.chi_square, fit.tails);
  if (least < SIGNIFICANCE)
    print_error("%s(%.10g, %.10g, %g, %g), %s: chi-square p = %.2g; count beyond %.9g p = %.2g\n",
                subject->name, p[0], p[1], p[2], p[3], name_of_type(type), fit.chi_square,
                fit.worst_edge, fit.tails);
  *total += (double)drawn;
  release_scratch();
  return least;
}

static void fits_its_law(void **state) {
  const Subject *subject = *state;
  const Law *law = subject->law;
  double draws = draws_wanted(1e7) / subject->cost, least = 1;
  EACH_TYPE (type) {
    int points = 0;
    for (int i = 0; i < law->points; i++)
      points += takes_type(subject, &law->grid[i], type);
    double total = 0, least_here = 1;
    for (int i = 0; i < law->points; i++)
      if (takes_type(subject, &law->grid[i], type))
        least_here = fmin(least_here, try_point(subject, i, type, draws / points, &total));
    if (points > 0)
      print_message("fit %-18s %-6s %2d points %8.2g draws, least p %.2g\n", subject->name,
                    name_of_type(type), points, total, least_here);
    least = fmin(least, least_here);
  }
  assert_plausible(least);
}

int main(void) {
  return run_on_subjects(fits_its_law);
}
