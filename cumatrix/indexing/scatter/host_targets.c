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
  } else if (x.second.data || x.first.step != 1) {
    for (int i = 0; i < count; i++)
      targets[i] = target_named(&x, stride, first + i);
  } else { /* this is vectorised */
    const uint32_t limit = (uint32_t)smaller(x.first.limit, INT64_C(1) << 31);
    for (int i = 0; i < count; i++)
      targets[i] = (uint32_t)x.first.data[first + i] < limit ? x.first.data[first + i] : -1;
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

/* Sorts by target, in place. */
static void sort_entries(const Scatter *job, Entry *entries, Entry *spare, int64_t count) {
  if (count < 2)
    return;
  const int widest = (int)smaller(larger(bits_for(count), 4), MOST_DIGIT_BITS);
  const int passes = (int)divide_up(job->target_bits, widest);
  for (int pass = 0; pass < passes; pass++) {
    const int low = job->target_bits * pass / passes, high = job->target_bits * (pass + 1) / passes;
    sort_by_digit(pass % 2 ? entries : spare, pass % 2 ? spare : entries, count,
                  job->item_bits + low, high - low);
  }
  if (passes % 2)
    memcpy(entries, spare, (size_t)count * sizeof *entries);
}

/* Two bits for each hash of a target: whether an item has it, and whether a second does. Targets
   are their own hashes if there are few enough. */
typedef struct Marks {
  uint64_t *words;
  uint64_t multiplier;
  int shift;
} Marks;

enum { MARKS_A_WORD = 32, MARK_BITS = 5 };

static inline uint64_t mark_of(Marks marks, int64_t target) {
  return (uint64_t)target * marks.multiplier >> marks.shift;
}

/* With many targets, most have a single item, which needs no sorting. This moves those entries to
   the front, and returns how many they are. */
static int64_t separate_lone(const Scatter *job, Entry *entries, Entry *spare, int64_t count,
                             Marks marks) {
  for (int64_t i = 0; i < count; i++) {
    const uint64_t mark = mark_of(marks, target_in(job, entries[i]));
    const uint64_t once = UINT64_C(1) << mark % MARKS_A_WORD,
                   word = marks.words[mark / MARKS_A_WORD];
    marks.words[mark / MARKS_A_WORD] = word | once | (word & once) << MARKS_A_WORD;
  }
  int64_t shared = 0;
  for (int64_t i = 0; i < count; i++) {
    const uint64_t mark = mark_of(marks, target_in(job, entries[i]));
    spare[shared] = entries[i - shared] = entries[i];
    shared += marks.words[mark / MARKS_A_WORD] >> MARKS_A_WORD >> mark % MARKS_A_WORD & 1;
  }
  memcpy(entries + count - shared, spare, (size_t)shared * sizeof *entries);
  return count - shared;
}

CuStatus sort_items(const Scatter *callers_job, SortedItems *sorted) {
  const Scatter copy = *callers_job, *job = &copy; /* which the stores below cannot alias */
  const int hash_bits = (int)smaller(job->item_bits + MARK_BITS, job->target_bits);
  const int64_t words = divide_up(INT64_C(1) << hash_bits, MARKS_A_WORD);
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)(2 * job->items + words) * sizeof(Entry),
                      &sorted->memory));
  Entry *entries = sorted->memory, *spare = entries + job->items;
  int64_t count = 0, targets[BATCH];
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(callers_job, first, targets); i < found; i++) {
      entries[count] = entry_of(job, targets[i], first + i);
      count += targets[i] >= 0;
    }
  const bool hashes = hash_bits < job->target_bits;
  const Marks marks = {spare + job->items, hashes ? 0x9e3779b97f4a7c15 : 1,
                       hashes ? 64 - hash_bits : 0};
  memset(marks.words, 0, (size_t)words * sizeof *marks.words);
  const int64_t lone = is_in_order(job) ? count : separate_lone(job, entries, spare, count, marks);
  sort_entries(job, entries + lone, spare, count - lone);
  *sorted = (SortedItems){entries, lone, count, sorted->memory};
  return CUMATRIX_OK;
}
