/* Writes an engine's raw words to standard output without end, for a battery such as dieharder.
     raw_words ENGINE one        one generator, in memory order
     raw_words ENGINE runs       the same, down each column of xoshiro's pages in turn
     raw_words ENGINE streams    16 neighbouring streams of one seed, a word from each in turn
     raw_words ENGINE seeds      16 neighbouring seeds, likewise */
#include <cumatrix/cumatrix.h>
#include <stdio.h>
#include <string.h>

enum { SEED = 1, MOST_GENERATORS = 16, PAGES = 16, ROWS = 16, COLUMNS = 32, BLOCK = 4 };
enum { WORDS = PAGES * ROWS * COLUMNS * BLOCK };

static void put_runs_in_order(int32_t *words) {
  int32_t page[ROWS][COLUMNS][BLOCK];
  for (int p = 0; p < PAGES; p++) {
    memcpy(page, words, sizeof page);
    for (int column = 0; column < COLUMNS; column++)
      for (int row = 0; row < ROWS; row++, words += BLOCK)
        memcpy(words, page[row][column], sizeof page[row][column]);
  }
}

int main(int argc, char **argv) {
  const char *engine = argc == 3 ? argv[1] : "", *mode = argc == 3 ? argv[2] : "";
  const bool xoshiro = !strcmp(engine, "xoshiro"), runs = !strcmp(mode, "runs");
  const bool streams = !strcmp(mode, "streams"), seeds = !strcmp(mode, "seeds");
  if (!(xoshiro || !strcmp(engine, "philox")) ||
      !(runs || streams || seeds || !strcmp(mode, "one"))) {
    fputs("Usage: raw_words philox|xoshiro one|runs|streams|seeds\n", stderr);
    return 2;
  }
  const int count = streams || seeds ? MOST_GENERATORS : 1;
  CuRand rng[MOST_GENERATORS];
  for (int i = 0; i < count; i++)
    rng[i] = (xoshiro ? cu_rand_xoshiro : cu_rand_stream)(SEED + (uint64_t)(seeds * i),
                                                          (uint32_t)(streams * i));

  static int32_t words[WORDS];
  cu_cpu_set_threads(1); /* the battery is the slower side */
  do {
    for (int i = 0; i < count; i++) {
      CuVector share =
          cu_vector_wrap(words + i, WORDS / count, count, CUMATRIX_INT32, CUMATRIX_HOST);
      if (cu_rand_bits(&rng[i], &share) != CUMATRIX_OK) {
        fprintf(stderr, "raw_words: %s\n", cu_last_error());
        return 1;
      }
    }
    if (runs)
      put_runs_in_order(words);
  } while (fwrite(words, sizeof words, 1, stdout) == 1);
  return 0;
}
