#include "cumatrix/indexing/scatter/host_targets.h"
#include "base/memory.h"

enum { MOST_DIGIT_BITS = 11 };

INLINE_FN void find_bins(const Scatter *job, CuType type, int64_t first, int count,
                         int64_t *targets) {
  const Operand x = job->values;
  const Bins bins = job->bins;
  for (int64_t i = 0, row = first / x.cols, col = first % x.cols; i < count; row++, col = 0)
    for (int64_t end = smaller(count, i + x.cols - col); i < end; i++, col++)
      targets[i] = bin_of(&bins, load_element(x.data, row * x.row_step + col * x.col_step, type));
}

int find_targets(const Scatter *job, int64_t first, int64_t *targets) {
  const int count = (int)smaller(BATCH, job->items - first);
  const Indexes x = job->indexes;
  const int64_t stride = job->stride;
  if (job->values.data) {
    WITH_CONSTANT_TYPE(type, job->values.type, find_bins(job, type, first, count, targets))
  } else if (x.second.data) {
    for (int i = 0; i < count; i++)
      targets[i] = target_named(&x, stride, first + i);
  } else {
    for (int i = 0; i < count; i++) {
      int64_t index = x.first.data[(first + i) * x.first.step];
      targets[i] = is_within(index, x.first.limit) ? index : -1;
    }
  }
  return count;
}

/* One pass of a radix sort, which keeps the order of equal digits. */
static void sort_by_digit(Entry *restrict to, const Entry *restrict from, int64_t count, int shift,
                          int bits) {
  const Entry mask = (1U << bits) - 1;
  int64_t next[1 << MOST_DIGIT_BITS], start = 0;
  memset(next, 0, sizeof *next << bits);
  for (int64_t i = 0; i < count; i++)
    next[from[i] >> shift & mask]++;
  for (Entry digit = 0; digit <= mask; digit++) {
    int64_t length = next[digit];
    next[digit] = start;
    start += length;
  }
  for (int64_t i = 0; i < count; i++)
    to[next[from[i] >> shift & mask]++] = from[i];
}

CuStatus sort_items(const Scatter *job, SortedItems *sorted) {
  TRY(memory_allocate(CUMATRIX_HOST, 2 * (size_t)job->items * sizeof(Entry), &sorted->memory));
  Entry *entries = sorted->memory, *spare = entries + job->items;
  int64_t count = 0, targets[BATCH];
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++) {
      entries[count] = entry_of(job, targets[i], first + i);
      count += targets[i] >= 0;
    }
  /* A few items are not worth many counters. */
  const int widest = (int)smaller(larger(job->item_bits, 4), MOST_DIGIT_BITS);
  const int passes = is_in_order(job) ? 0 : (int)divide_up(job->target_bits, widest);
  for (int pass = 0; pass < passes; pass++) {
    const int low = job->target_bits * pass / passes, high = job->target_bits * (pass + 1) / passes;
    Entry *unsorted = entries;
    sort_by_digit(spare, unsorted, count, job->item_bits + low, high - low);
    entries = spare;
    spare = unsorted;
  }
  sorted->entries = entries;
  sorted->count = count;
  return CUMATRIX_OK;
}
