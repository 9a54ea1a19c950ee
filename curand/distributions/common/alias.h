/* Any finite distribution, from the table that fill/alias_table.h describes (Walker, 1977).
   A word's low bits pick a column, and its high bits choose between that column and its alias.
   A further word breaks a tie, so probabilities have 62 bits. The gather dominates the time, and
   scalar loads are slower still. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_ALIAS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_ALIAS_H

#include "curand/distributions/common/define.h"

typedef struct Alias {
  Word first, columns;
} Alias;

LANE_FN Real sample_alias(const Alias *alias, Attempt *attempt, int slot) {
  Word word = attempt->word[slot], column = word & (alias->columns - 1);
  Word entry = gather(attempt->table, column);
  Mask stays = word_less(word, entry), tie = word_less(word ^ entry, alias->columns);
  if (attempt->full_test) {
    Word trailing = gather(attempt->table, column + alias->columns);
    stays = (stays & inverse(tie)) | (tie & word_less(attempt->word[4 + slot], trailing));
  }
  attempt->accepted = attempt->full_test ? all_lanes() : inverse(tie);
  return real_from_bits(alias->first + (pick_word(stays, word, entry) & (alias->columns - 1)));
}
SAMPLER(sample_alias, Alias, .tag = 13, .values = 4, .words = 4, .tie_words = 4,
        .retry = RETRY_FULL_TEST, .arithmetic = IN_INT32, .gpu_blocks = 8)

/* The parameters are the value of column 0 and the number of columns. */
LANE_FN void choose_alias(const double *parameter, Choice *choice) {
  Alias alias = {splat_word((ScalarWord)parameter[0]), splat_word((ScalarWord)parameter[1])};
  USE(choice, sample_alias, alias);
}
FOR_NUMBERS(alias, choose_alias)

#endif
