/* Compiled with several sets of options, each under the name FOLLOW. */
#include "tests/draw/script.h"

int FOLLOW(const Script *script);

int FOLLOW(const Script *script) {
  for (int64_t run = 0; run * script->run < script->count; run++)
    follow_run(script, run);
  return 0;
}
