#include "base/call.h"
#include <cumatrix/rand_graph.h>
#include <cumatrix/rand_state.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAMILY "cumatrix"
#define XOSHIRO "-xoshiro"
#define WHITE_SPACE " \t\r\n"

CuStatus cu_rand_save(const CuRand *rng, char *text, size_t size) {
  PUBLIC_CALL();
  REQUIRE_POINTER(rng);
  REQUIRE_POINTER(text);
  if (rng->engine)
    return FAIL(CUMATRIX_UNSUPPORTED, "rng is on a cuRAND generator, whose state cannot be saved");
  CuRand now = {0};
  TRY(cu_rand_copy(&now, rng));
  char state[CUMATRIX_RAND_STATE_BYTES];
  int length = snprintf(state, sizeof state, FAMILY "1%s-%016" PRIx64 "-%08" PRIx32 "-%016" PRIx64,
                        now.xoshiro ? XOSHIRO : "", now.seed, now.stream, now.position);
  REQUIRE(size > (size_t)length, "size is %zu; the state needs %d bytes", size, length + 1);
  memcpy(text, state, (size_t)length + 1);
  return CUMATRIX_OK;
}

/* Fields have fixed widths, so that a state which was cut short is never taken for another. */
static bool take_field(const char **cursor, size_t digits, uint64_t *value) {
  if (**cursor != '-' || strspn(*cursor + 1, "0123456789abcdefABCDEF") != digits)
    return false;
  *value = strtoull(*cursor + 1, NULL, 16);
  *cursor += 1 + digits;
  return true;
}

CuStatus cu_rand_load(CuRand *rng, const char *text) {
  PUBLIC_CALL();
  REQUIRE_POINTER(rng);
  REQUIRE_POINTER(text);
  text += strspn(text, WHITE_SPACE);
  if (strncmp(text, FAMILY, strlen(FAMILY)) != 0)
    return FAIL(CUMATRIX_BAD_FORMAT, "text is \"%.64s\", which is not a generator's state", text);
  const char *version = text + strlen(FAMILY);
  const char *cursor = version + strspn(version, "0123456789");
  if (cursor > version && (cursor > version + 1 || !strchr("12", *version)))
    return FAIL(CUMATRIX_UNSUPPORTED,
                "the state \"%.64s\" is not of version 1 or 2, which this library reads", text);
  const bool has_version = cursor > version, xoshiro = !strncmp(cursor, XOSHIRO, strlen(XOSHIRO));
  cursor += xoshiro ? strlen(XOSHIRO) : 0;
  uint64_t seed, stream, position, children; /* version 2 adds the count of Python's spawn */
  if (!has_version || !take_field(&cursor, 16, &seed) || !take_field(&cursor, 8, &stream) ||
      !take_field(&cursor, 16, &position) ||
      (*version == '2' && !take_field(&cursor, 16, &children)) ||
      cursor[strspn(cursor, WHITE_SPACE)] != '\0')
    return FAIL(CUMATRIX_BAD_FORMAT, "the state \"%.80s\" is cut short or damaged", text);
  *rng =
      (CuRand){.seed = seed, .position = position, .stream = (uint32_t)stream, .xoshiro = xoshiro};
  return CUMATRIX_OK;
}
