/* Values that should be independent: neighbours in a matrix, successive fills, neighbouring
   generators, and different samplers. */
#include "tests/statistics/evidence.h"
#include "tests/statistics/subjects.h"
#include <math.h>

/* Element (r, c) of one fill is paired with element (r + down, c + right) of another. */
typedef struct Relation {
  const char *name;
  int down, right;
  uint64_t seed_step;
  uint32_t stream_step;
  bool next_fill;
} Relation;

/* The next group of a run of xoshiro is 32, 64 or 128 elements on. */
static const Relation relations[] = {
    {"next in the row", .right = 1},
    {"second in the row", .right = 2},
    {"third in the row", .right = 3},
    {"fourth in the row", .right = 4},
    {"32nd in the row", .right = 32},
    {"64th in the row", .right = 64},
    {"128th in the row", .right = 128},
    {"next in the column", .down = 1},
    {"next fill", .next_fill = true},
    {"next seed", .seed_step = 1},
    {"seed + 2^32", .seed_step = UINT64_C(1) << 32},
    {"next stream", .stream_step = 1},
};

static const Bins *coarse_bins(const Subject *subject, CuType type) {
  return bins_for(subject->law, subject->law->grid[0].p, type, 0.15, 1);
}

static void fill_everyday(const Subject *subject, CuRand *rng, const CuMatrix *x) {
  assert_ok(fill_subject(subject, rng, x, subject->law->grid[0].p));
}

/* Adds a batch of pairs to the counts of each relation. */
static void count_relations(const Subject *subject, const Bins *bins, CuRand *rng,
                            const CuMatrix *x, const CuMatrix *y, const CuMatrix *counts) {
  CuRand before = *rng;
  fill_everyday(subject, rng, x);
  for (int i = 0; i < COUNT_OF(relations); i++) {
    const Relation *relation = &relations[i];
    bool same_fill = relation->down || relation->right;
    if (!same_fill) {
      CuRand other = test_generator(rng->seed + relation->seed_step, relation->stream_step);
      cu_rand_skip(&other, before.position);
      fill_everyday(subject, relation->next_fill ? rng : &other, y);
    }
    int64_t rows = x->rows - relation->down, cols = x->cols - relation->right;
    CuMatrix first = cu_matrix_range(x, 0, rows, 0, cols);
    CuMatrix second =
        cu_matrix_range(same_fill ? x : y, relation->down, rows, relation->right, cols);
    count_pairs(&counts[i], bins, &first, bins, &second);
  }
}

static double try_relations(const Subject *subject, CuType type, double pairs) {
  CuRand rng = generator_for((int)type);
  CuMatrix x = new_batch(type, pairs), y = new_batch(type, pairs), counts[COUNT_OF(relations)];
  const Bins *bins = coarse_bins(subject, type);
  for (int i = 0; i < COUNT_OF(relations); i++)
    counts[i] = new_counts();
  int64_t drawn = 0;
  for (; (double)drawn < pairs; drawn += x.rows * x.cols)
    count_relations(subject, bins, &rng, &x, &y, counts);
  double least = 1;
  for (int i = 0; i < COUNT_OF(relations); i++) {
    Dependence found = judge_pairs(bins, bins, values_of(&counts[i]));
    least = fmin(least, fmin(found.chi_square, found.correlation));
    if (fmin(found.chi_square, found.correlation) < SIGNIFICANCE)
      print_error("%s, %s, %s: chi-square p = %.2g; correlation p = %.2g\n", subject->name,
                  name_of_type(type), relations[i].name, found.chi_square, found.correlation);
  }
  print_message("independence %-18s %-6s %8.2g pairs a relation, least p %.2g\n", subject->name,
                name_of_type(type), (double)drawn, least);
  release_scratch();
  return least;
}

/* The first value of every `group`, from the start of one fixed generator. */
static CuMatrix group_leaders(const Subject *subject, CuType type, int64_t group) {
  enum { GROUPS = 8192 };
  CuRand rng = generator_for(0);
  CuMatrix flat = new_matrix(1, GROUPS * group, type);
  fill_everyday(subject, &rng, &flat);
  return cu_matrix_wrap(flat.data, GROUPS, 1, group, type, flat.device);
}

/* Samplers take 1, 2 or 4 values from a counter. If two that differ in this used the same words,
   a later fill by one would repeat the bits of an earlier fill by the other. */
static double try_other_samplers(const Subject *subject, CuType type) {
  const Bins *bins = coarse_bins(subject, type);
  CuMatrix x[] = {group_leaders(subject, type, 2), group_leaders(subject, type, 4)};
  double least = 1;
  for (const Subject *other = subjects; other < subjects + subject_count; other++)
    EACH_TYPE (other_type) {
      if (!takes_type(other, other->law->grid, other_type))
        continue;
      const Bins *other_bins = coarse_bins(other, other_type);
      CuMatrix y = group_leaders(other, other_type, 1);
      for (int i = 0; i < COUNT_OF(x); i++) {
        CuMatrix counts = new_counts();
        count_pairs(&counts, bins, &x[i], other_bins, &y);
        Dependence found = judge_pairs(bins, other_bins, values_of(&counts));
        double p_value = 2 * subject_count * fmin(found.chi_square, found.correlation);
        if (p_value < SIGNIFICANCE)
          print_error("%s, %s shares bits with %s, %s\n", subject->name, name_of_type(type),
                      other->name, name_of_type(other_type));
        least = fmin(least, p_value);
      }
    }
  release_scratch();
  return least;
}

static void values_are_independent(void **state) {
  const Subject *subject = *state;
  double pairs = draws_wanted(1e7) / 64 / subject->cost, least = 1;
  EACH_TYPE (type) {
    if (!takes_type(subject, subject->law->grid, type))
      continue;
    least = fmin(least, try_relations(subject, type, pairs));
    if (!on_slow_backend())
      least = fmin(least, try_other_samplers(subject, type));
  }
  assert_plausible(least);
}

int main(void) {
  return run_on_subjects(values_are_independent);
}
