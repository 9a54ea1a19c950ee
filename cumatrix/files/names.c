#include "cumatrix/files/names.h"
#include "base/integers.h"
#include <inttypes.h>
#include <stdio.h>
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

/* Sets all but the paths, and returns the name without its prefix. */
static const char *parse_prefix(const char *name, FileName *parsed) {
  size_t prefix = strspn(name, "abcdefghijklmnopqrstuvwxyz,");
  int ark = option_place(name, "ark"), scp = option_place(name, "scp");
  if (name[prefix] == ':' && (ark || scp)) {
    bool text = option_place(name, "t") > option_place(name, "b");
    CuFormat archive = text ? CUMATRIX_TEXT_ARCHIVE : CUMATRIX_ARCHIVE;
    *parsed = (FileName){.format = ark ? archive : CUMATRIX_BY_NAME,
                         .is_list = !ark,
                         .permissive = option_place(name, "p") > option_place(name, "np")};
    return name + prefix + 1;
  }
  const char *dot = strrchr(name, '.'), *ending = dot && !strchr(dot, '/') ? dot : "";
  *parsed = (FileName){.is_list = strcasecmp(ending, ".scp") == 0};
  for (int i = 0; i < COUNT_OF(endings); i++)
    if (strcasecmp(strcmp(name, "-") == 0 ? ".txt" : ending, endings[i].ending) == 0)
      parsed->format = endings[i].format;
  return name;
}

CuFormat cu_format_from_name(const char *path) {
  FileName name;
  return path && parse_prefix(path, &name) ? name.format : CUMATRIX_BY_NAME;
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
  const char *path = parse_prefix(name, parsed);
  TRY(check_path(path));
  memcpy(parsed->path, path, strlen(path) + 1);
  if (path == name || parsed->is_list || !option_place(name, "scp"))
    return CUMATRIX_OK;
  size_t comma = strcspn(path, ",");
  REQUIRE(option_place(name, "ark") < option_place(name, "scp") && path[comma],
          "\"%.500s\" must have the form ark,scp:ARCHIVE,LIST", name);
  parsed->path[comma] = '\0';
  parsed->list = path + comma + 1;
  REQUIRE(!is_space(*path) && !strpbrk(parsed->path, "\r\n"),
          "a list cannot point to \"%s\", which starts with white space or holds a line break",
          excerpt(path, (int64_t)comma).text);
  TRY(check_path(parsed->path));
  return check_path(parsed->list);
}

/* Parses FIRST:LAST, or a colon or nothing for all. Gives the rest of the text. */
static const char *take_span(const char *text, Span *span) {
  char first[20], last[20];
  int length;
  if (sscanf(text, "%19[0-9]:%19[0-9]%n", first, last, &length) != 2)
    return text + (*text == ':');
  *span = (Span){parse_count(first), parse_count(last)};
  return span->first <= span->last ? text + length : text;
}

static CuStatus cut_off_range(Location *location) {
  char *bracket = strrchr(location->path, '[');
  if (!bracket || bracket[strlen(bracket) - 1] != ']')
    return CUMATRIX_OK;
  const char *rest = take_span(bracket + 1, &location->rows);
  if (*rest == ',')
    rest = take_span(rest + 1, &location->cols);
  if (strcmp(rest, "]") != 0 || rest[-1] == '[')
    return FAIL(CUMATRIX_BAD_FORMAT, "%s is not a range such as [0:9] or [0:9,2:5]",
                excerpt(bracket, (int64_t)strlen(bracket)).text);
  *bracket = '\0';
  return CUMATRIX_OK;
}

CuStatus location_parse(const char *text, Location *location) {
  TRY(check_path(text));
  memcpy(location->path, text, strlen(text) + 1);
  location->offset = UNKNOWN;
  location->rows = location->cols = (Span){0, UNKNOWN};
  if (!strpbrk(text, ":[") || access(text, F_OK) == 0)
    return CUMATRIX_OK;
  TRY(cut_off_range(location));
  char *colon = strrchr(location->path, ':');
  if (colon && (location->offset = parse_count(colon + 1)) != UNKNOWN)
    *colon = '\0';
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
