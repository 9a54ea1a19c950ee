#include "cumatrix/files/names.h"
#include "base/integers.h"
#include "cumatrix/files/decimal.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Kaldi's segment times are rounded, so it lets a range end this many rows past the last. */
enum { ROW_TOLERANCE = 3 };

static const struct {
  const char *ending;
  CuFormat format;
} endings[] = {{"", CUMATRIX_KALDI_BINARY},     {".mat", CUMATRIX_KALDI_BINARY},
               {".vec", CUMATRIX_KALDI_BINARY}, {".bin", CUMATRIX_KALDI_BINARY},
               {".txt", CUMATRIX_KALDI_TEXT},   {".ark", CUMATRIX_ARCHIVE},
               {".npy", CUMATRIX_NPY},          {".csv", CUMATRIX_CSV},
               {".tsv", CUMATRIX_TSV},          {".raw", CUMATRIX_RAW}};

/* Gives the last place of an option in a prefix such as "ark,t:", counted from 1, or else 0. */
static int option_place(const char *prefix, const char *option) {
  for (int place = 1, found = 0;; place++) {
    size_t length = strcspn(prefix, ",:");
    if (length == strlen(option) && strncmp(prefix, option, length) == 0)
      found = place;
    if (prefix[length] != ',')
      return found;
    prefix += length + 1;
  }
}

static FileName split_name(const char *name) {
  size_t prefix = strspn(name, "abcdefghijklmnopqrstuvwxyz,");
  int ark = option_place(name, "ark"), scp = option_place(name, "scp");
  if (name[prefix] == ':' && (ark || scp)) {
    bool text = option_place(name, "t") > option_place(name, "b");
    CuFormat archive = text ? CUMATRIX_TEXT_ARCHIVE : CUMATRIX_ARCHIVE;
    return (FileName){.path = name + prefix + 1,
                      .format = ark ? archive : CUMATRIX_BY_NAME,
                      .is_list = !ark,
                      .has_list = ark && scp,
                      .permissive = option_place(name, "p") > option_place(name, "np")};
  }
  if (strcmp(name, "-") == 0)
    return (FileName){.path = name, .format = CUMATRIX_KALDI_TEXT};
  const char *dot = strrchr(name, '.'), *ending = dot && !strchr(dot, '/') ? dot : "";
  for (int i = 0; i < COUNT_OF(endings); i++)
    if (strcasecmp(ending, endings[i].ending) == 0)
      return (FileName){.path = name, .format = endings[i].format};
  return (FileName){.path = name, .is_list = strcasecmp(ending, ".scp") == 0};
}

CuFormat cu_format_from_name(const char *path) {
  return path ? split_name(path).format : CUMATRIX_BY_NAME;
}

static CuStatus check_path(const char *path) {
  size_t length = strlen(path);
  REQUIRE(length > 0, "the path is empty");
  REQUIRE(length < PATH_MAX, "the path has %zu bytes; the limit is %d", length, PATH_MAX - 1);
  while (length > 1 && path[length - 1] == ' ')
    length--;
  if (path[0] == '|' || path[length - 1] == '|')
    return FAIL(CUMATRIX_UNSUPPORTED, "\"%s\" is a command, and commands are never run",
                excerpt(path, (int64_t)length).text);
  return CUMATRIX_OK;
}

CuStatus name_parse(const char *name, FileName *parsed) {
  REQUIRE(name, "path is NULL");
  *parsed = split_name(name);
  REQUIRE(!parsed->has_list ||
              (option_place(name, "ark") < option_place(name, "scp") && strchr(parsed->path, ',')),
          "\"%.500s\" must have the form ark,scp:ARCHIVE,LIST", name);
  return check_path(parsed->path);
}

CuStatus name_split_pair(const FileName *name, char archive[PATH_MAX], const char **list) {
  size_t length = strcspn(name->path, ",");
  memcpy(archive, name->path, length);
  archive[length] = '\0';
  *list = name->path + length + 1;
  REQUIRE(!is_space(*archive) && !strpbrk(archive, "\r\n"),
          "a list cannot point to \"%s\", which starts with white space or holds a line break",
          excerpt(archive, (int64_t)length).text);
  TRY(check_path(archive));
  return check_path(*list);
}

/* FIRST:LAST; a colon alone, or nothing, means all. */
static bool take_span(const char **cursor, Span *span) {
  if (**cursor == ',' || **cursor == ':') {
    *cursor += **cursor == ':';
    return true;
  }
  return decimal_take_count(cursor, &span->first) && *(*cursor)++ == ':' &&
         decimal_take_count(cursor, &span->last) && span->first <= span->last;
}

static CuStatus cut_off_range(Location *location) {
  char *bracket = strrchr(location->path, '[');
  if (!bracket || bracket[strlen(bracket) - 1] != ']')
    return CUMATRIX_OK;
  const char *cursor = bracket + 1;
  bool valid = take_span(&cursor, &location->rows);
  if (valid && *cursor == ',') {
    cursor++;
    valid = take_span(&cursor, &location->cols);
  }
  if (!valid || strcmp(cursor, "]") != 0)
    return FAIL(CUMATRIX_BAD_FORMAT, "%s is not a range such as [0:9] or [0:9,2:5]",
                excerpt(bracket, (int64_t)strlen(bracket)).text);
  *bracket = '\0';
  return CUMATRIX_OK;
}

static void cut_off_offset(Location *location) {
  char *colon = strrchr(location->path, ':');
  const char *cursor = colon ? colon + 1 : "";
  int64_t offset;
  if (colon && decimal_take_count(&cursor, &offset) && *cursor == '\0') {
    location->offset = offset;
    *colon = '\0';
  }
}

CuStatus location_parse(const char *text, Location *location) {
  TRY(check_path(text));
  memcpy(location->path, text, strlen(text) + 1);
  location->offset = UNKNOWN;
  location->rows = location->cols = (Span){0, UNKNOWN};
  if (!strpbrk(text, ":[") || access(text, F_OK) == 0)
    return CUMATRIX_OK;
  TRY(cut_off_range(location));
  cut_off_offset(location);
  return check_path(location->path);
}

static CuStatus narrow(Span span, int tolerance, const char *what, int64_t *first, int64_t *count) {
  if (span.last == UNKNOWN)
    return CUMATRIX_OK;
  if (span.first >= *count || span.last - tolerance >= *count)
    return FAIL(CUMATRIX_BAD_FORMAT,
                "the range %" PRId64 ":%" PRId64 " lies outside the %" PRId64 " %s", span.first,
                span.last, *count, what);
  *first = span.first;
  *count = smaller(span.last, *count - 1) - span.first + 1;
  return CUMATRIX_OK;
}

CuStatus location_narrow(const Location *location, const Layout *layout, Window *window) {
  if (layout->is_vector && location->cols.last == UNKNOWN)
    return narrow(location->rows, ROW_TOLERANCE, "elements", &window->col, &window->cols);
  TRY(narrow(location->rows, ROW_TOLERANCE, "rows", &window->row, &window->rows));
  return narrow(location->cols, 0, "columns", &window->col, &window->cols);
}
