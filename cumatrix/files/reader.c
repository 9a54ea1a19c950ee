/* Walks the entries of a file: a lone matrix, an archive, or an scp list that points to others. */
#include "base/integers.h"
#include "base/memory.h"
#include "cumatrix/files/entry_cache.h"
#include "cumatrix/files/formats.h"
#include "cumatrix/storage.h"
#include "cumatrix/view.h"
#include <stdio.h>
#include <string.h>

typedef enum Container { LONE_MATRIX, ARCHIVE, LIST } Container;

struct CuReader {
  Container container;
  int type;
  bool spills;     /* whether long text goes to a temporary file rather than to memory */
  bool permissive; /* as Kaldi's p: a bad entry ends an archive, and is skipped in a list */
  bool started, ended, failed;
  CuTextOptions text;
  Input list, file;
  Location location; /* of `file` */
  Payload payload;
  CachedEntry *cache;
  CuEntry entry;
  char key[LONGEST_WORD + 1], list_path[PATH_MAX];
};

static const struct {
  const char *magic, *advice;
} foreign_formats[] = {
    {"\xff\xfe", "is UTF-16 or UTF-32 text; save it as UTF-8"},
    {"\xfe\xff", "is UTF-16 text; save it as UTF-8"},
    {"\x1f\x8b", "is compressed with gzip; unpack it first"},
    {"PK\3\4", "is a zip archive, such as .npz or .xlsx; save one matrix as .npy or .csv"},
    {"MATLAB 5.0 MAT", "is a MATLAB file; save the matrix as .csv"}};

static CuStatus open_input(Input *in, const char *path) {
  TRY(input_open(in, path));
  for (int i = 0; i < COUNT_OF(foreign_formats); i++)
    if (input_matches(in, 0, foreign_formats[i].magic, strlen(foreign_formats[i].magic)))
      return input_error(in, "the file %s", foreign_formats[i].advice);
  return input_status(in);
}

static Container detect_container(Input *in, CuFormat named) {
  if (is_archive(named))
    input_skip_space(in);
  if (input_sees(in, KALDI_MAGIC) || input_sees(in, NPY_MAGIC))
    return LONE_MATRIX;
  if (is_archive(named))
    return input_peek(in) == '[' && key_length(in, 0) == 1 ? LONE_MATRIX : ARCHIVE;
  int64_t length = key_length(in, 0), after = input_after_space(in, length);
  bool binary_follows = length > 0 && after > length && input_peek_at(in, after) == '\0';
  return binary_follows || text_is_archive(in) ? ARCHIVE : LONE_MATRIX;
}

/* Whether an entry's data starts `at` bytes past the cursor, which is far enough back to see its
   key. An integer vector in text has no bracket, so its key must also start a line. */
static bool starts_object(Input *in, int64_t at) {
  int64_t next = input_after_space(in, at);
  if (input_sees_at(in, next, KALDI_MAGIC) || input_sees_at(in, next, NPY_MAGIC))
    return next == at;
  int before = at > 0 ? input_peek_at(in, at - 1) : '\n';
  int64_t key = at - 1;
  while (key > 0 && is_key_byte(input_peek_at(in, key - 1)))
    key--;
  bool after_key = key < at - 1 && is_space(before);
  if (input_peek_at(in, next) == '[' && !memchr(in->cursor + at, '\n', (size_t)(next - at)))
    return after_key || before == '\n';
  return after_key && !is_line_end(before) && (key == 0 || input_peek_at(in, key - 1) == '\n');
}

static CuStatus seek_to_location(CuReader *reader) {
  Input *in = &reader->file;
  int64_t offset = reader->location.offset, behind = smaller(offset, LONGEST_WORD + 2);
  if (offset == UNKNOWN)
    return CUMATRIX_OK;
  if (in->size != UNKNOWN && offset >= in->size)
    return FAIL(CUMATRIX_BAD_FORMAT, "the offset %" PRId64 " is past the end of %.500s", offset,
                in->name);
  TRY(input_seek(in, offset - behind));
  if (starts_object(in, behind))
    return input_seek(in, offset);
  TRY(input_status(in));
  return FAIL(CUMATRIX_BAD_FORMAT,
              "no entry of %.500s starts at the offset %" PRId64
              ", which must follow a key and a space; the archive may have been rewritten",
              in->name, offset);
}

static CuStatus open_files(CuReader *reader, const FileName *name) {
  REQUIRE(!name->list, "ark,scp: is for writing; read the archive or the list");
  reader->permissive = name->permissive;
  if (name->is_list) {
    reader->container = LIST;
    memcpy(reader->list_path, name->path, strlen(name->path) + 1);
    return open_input(&reader->list, reader->list_path);
  }
  TRY(location_parse(name->path, &reader->location));
  TRY(open_input(&reader->file, reader->location.path));
  if (reader->location.offset == UNKNOWN)
    reader->container = detect_container(&reader->file, name->format);
  return CUMATRIX_OK;
}

CuStatus cu_reader_open(CuReader **reader, const char *path, int type) {
  PUBLIC_CALL();
  REQUIRE_POINTER(reader);
  *reader = NULL;
  REQUIRE(type == CUMATRIX_AS_STORED || cu_type_size((CuType)type),
          "type is %d, which is neither a CuType nor CUMATRIX_AS_STORED", type);
  FileName name;
  TRY(name_parse(path, &name));
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, sizeof(CuReader), &memory));
  CuReader *made = memory;
  *made = (CuReader){.container = LONE_MATRIX, .type = type, .spills = true};
  CuStatus status = open_files(made, &name);
  if (status == CUMATRIX_OK)
    *reader = made;
  else
    cu_reader_close(made);
  return status;
}

void cu_reader_close(CuReader *reader) {
  if (!reader)
    return;
  input_close(&reader->list);
  input_close(&reader->file);
  spool_free(&reader->payload.spool);
  entry_cache_free(&reader->cache);
  memory_release(CUMATRIX_HOST, reader);
}

static CuStatus load_payload(CuReader *reader) {
  Input *in = &reader->file;
  Payload *payload = &reader->payload;
  Layout layout;
  if (entry_cache_take(&reader->cache, &reader->location, &payload->spool, &layout))
    return payload_in_spool(payload, &layout, in->name);
  TRY(seek_to_location(reader));
  bool in_archive = reader->container == ARCHIVE || reader->location.offset != UNKNOWN;
  while (in_archive && (input_peek(in) == ' ' || input_peek(in) == '\t'))
    in->cursor++;
  bool is_kaldi = input_take(in, KALDI_MAGIC);
  if (is_kaldi || input_take(in, NPY_MAGIC)) {
    TRY((is_kaldi ? kaldi_read_header : npy_read_header)(in, &layout));
    return payload_in_file(payload, &layout, in);
  }
  if (in_archive && input_peek(in) == END_OF_INPUT)
    return input_error(in, "the file is cut short after a key");
  payload->spool.may_spill = reader->spills;
  TRY(text_read(in, in_archive ? NULL : &reader->text, reader->type, &payload->spool, &layout));
  return payload_in_spool(payload, &layout, in->name);
}

static CuStatus begin_entry(CuReader *reader) {
  Payload *payload = &reader->payload;
  TRY(load_payload(reader));
  TRY(location_narrow(&reader->location, &payload->layout, &payload->window));
  if (reader->permissive)
    TRY(payload_verify(payload));
  reader->entry =
      (CuEntry){reader->container == LONE_MATRIX ? NULL : reader->key, payload->window.rows,
                payload->window.cols,
                reader->type == CUMATRIX_AS_STORED ? payload->layout.type : (CuType)reader->type,
                payload->layout.is_vector};
  return CUMATRIX_OK;
}

static CuStatus take_key(CuReader *reader, Input *in) {
  int64_t length = key_length(in, 0);
  if (length > LONGEST_WORD)
    return input_error(in, "a key is longer than the limit of %d bytes", LONGEST_WORD);
  int next = input_peek_at(in, length);
  if (!is_space(next))
    return input_error(in,
                       next == END_OF_INPUT ? "the file is cut short in the key \"%s\""
                                            : "\"%s\" is not a key",
                       excerpt(in->cursor, length + (next != END_OF_INPUT)).text);
  memcpy(reader->key, in->cursor, (size_t)length);
  reader->key[length] = '\0';
  in->cursor += length;
  return CUMATRIX_OK;
}

/* Takes the rest of the line, without the white space around it. */
static CuStatus take_location_text(Input *list, char text[PATH_MAX]) {
  int length = 0;
  for (int byte; (byte = input_peek(list)) != END_OF_INPUT && !is_line_end(byte); list->cursor++) {
    if (length == PATH_MAX - 1 || byte == '\0')
      return input_error(list, byte ? "the location is too long"
                                    : "this is not an scp list, which is text");
    if (length > 0 || !is_space(byte))
      text[length++] = (char)byte;
  }
  while (length > 0 && is_space(text[length - 1]))
    length--;
  text[length] = '\0';
  return length > 0 ? input_status(list) : input_error(list, "no location follows the key");
}

static CuStatus open_location(CuReader *reader, const char *text) {
  Location location;
  TRY(location_parse(text, &location));
  if (strcmp(location.path, "-") == 0)
    return FAIL(CUMATRIX_UNSUPPORTED, "a list cannot point to standard input");
  bool stays_open = reader->file.buffer && reader->file.descriptor >= 0 &&
                    location.offset != UNKNOWN && strcmp(location.path, reader->location.path) == 0;
  reader->location = location;
  if (stays_open)
    return CUMATRIX_OK;
  input_close(&reader->file);
  return open_input(&reader->file, reader->location.path);
}

static CuStatus check_nothing_follows(CuReader *reader) {
  Input *in = &reader->file;
  if (reader->location.offset != UNKNOWN)
    return CUMATRIX_OK;
  text_skip_comments(in);
  if (input_peek(in) == END_OF_INPUT)
    return input_status(in);
  return input_error(in,
                     "\"%s\" follows the matrix; to hold several, a file needs a key before each",
                     excerpt(in->cursor, smaller(in->end - in->cursor, 16)).text);
}

/* Adds the entry's key, and its line in a list, to the failure just reported. */
static CuStatus name_entry_in_error(const CuReader *reader, CuStatus status) {
  if (status != CUMATRIX_OK && reader->container != LONE_MATRIX)
    set_message("%s (key %.100s)", message_text(), reader->key);
  if (status != CUMATRIX_OK && reader->container == LIST)
    set_message("%.300s, line %" PRId64 ": %s", reader->list.name, reader->list.line,
                message_text());
  return status;
}

static CuStatus end_entry(CuReader *reader) {
  Payload *payload = &reader->payload;
  if (reader->container == LIST && payload->source == &payload->replay &&
      payload->window.rows * payload->window.cols < payload->layout.rows * payload->layout.cols)
    TRY(entry_cache_put(&reader->cache, &reader->location, payload));
  return name_entry_in_error(reader, payload_finish(payload));
}

/* Kaldi's p skips damaged data, but not a lack of memory or a command that we will not run. */
static bool is_skippable(const CuReader *reader, CuStatus status) {
  return reader->permissive && status == CUMATRIX_BAD_FORMAT;
}

static CuStatus next_in_archive(CuReader *reader, const char *key, bool *found) {
  CuStatus status = take_key(reader, &reader->file);
  if (status == CUMATRIX_OK)
    status = name_entry_in_error(reader, begin_entry(reader));
  *found = status == CUMATRIX_OK && (!key || strcmp(key, reader->key) == 0);
  reader->ended = is_skippable(reader, status);
  if (!reader->ended)
    return status;
  reader->payload.source = NULL; /* there is no end of the entry to move to */
  return CUMATRIX_OK;
}

static CuStatus next_in_list(CuReader *reader, const char *key, bool *found) {
  char text[PATH_MAX];
  TRY(take_key(reader, &reader->list));
  TRY(take_location_text(&reader->list, text));
  if (key && strcmp(key, reader->key) != 0)
    return CUMATRIX_OK;
  CuStatus status = open_location(reader, text);
  if (reader->permissive && status == CUMATRIX_IO_FAILURE)
    return CUMATRIX_OK;
  if (status == CUMATRIX_OK)
    status = begin_entry(reader);
  *found = status == CUMATRIX_OK;
  return is_skippable(reader, status) ? CUMATRIX_OK : name_entry_in_error(reader, status);
}

/* `key` is NULL for any. Leaves the payload without a source at the end of the file. */
static CuStatus advance(CuReader *reader, const char *key) {
  Input *in = reader->container == LIST ? &reader->list : &reader->file;
  for (bool found = false; !found;) {
    TRY(end_entry(reader));
    if (reader->container == LONE_MATRIX)
      return reader->started ? check_nothing_follows(reader) : begin_entry(reader);
    input_skip_space(in);
    if (reader->ended || input_peek(in) == END_OF_INPUT)
      return input_status(in);
    TRY((reader->container == LIST ? next_in_list : next_in_archive)(reader, key, &found));
  }
  return CUMATRIX_OK;
}

static CuStatus check_reader(const CuReader *reader) {
  REQUIRE_POINTER(reader);
  REQUIRE(!reader->failed, "reader has failed before, and can only be closed");
  return CUMATRIX_OK;
}

CuStatus cu_reader_set_text_options(CuReader *reader, const CuTextOptions *options) {
  PUBLIC_CALL();
  TRY(check_reader(reader));
  REQUIRE_POINTER(options);
  REQUIRE(!options->separator || strchr(",;\t|: ", options->separator),
          "the separator must be a comma, a semicolon, a tab, a bar, a colon or a space");
  REQUIRE(!options->decimal || strchr(".,", options->decimal),
          "the decimal mark must be a point or a comma");
  REQUIRE(options->header >= CUMATRIX_TEXT_NONE && options->labels >= CUMATRIX_TEXT_NONE,
          "header and labels must be counts, or CUMATRIX_TEXT_NONE");
  REQUIRE((unsigned)options->empty <= CUMATRIX_EMPTY_NAN, "empty is %d, which is not a CuEmpty",
          (int)options->empty);
  reader->text = *options;
  return CUMATRIX_OK;
}

static CuStatus record_status(CuReader *reader, CuStatus status) {
  reader->failed = status != CUMATRIX_OK;
  return status;
}

static CuStatus move(CuReader *reader, const char *key, const CuEntry **entry) {
  REQUIRE_POINTER(entry);
  *entry = NULL;
  TRY(check_reader(reader));
  TRY(record_status(reader, advance(reader, key)));
  reader->started = true;
  *entry = reader->payload.source ? &reader->entry : NULL;
  return CUMATRIX_OK;
}

CuStatus cu_reader_next(CuReader *reader, const CuEntry **entry) {
  PUBLIC_CALL();
  return move(reader, NULL, entry);
}

CuStatus cu_reader_find(CuReader *reader, const char *key, const CuEntry **entry) {
  PUBLIC_CALL();
  REQUIRE_POINTER(key);
  /* The caller may pass the present entry's key, which moving overwrites. One byte more than the
     longest key keeps a longer one from matching. */
  char wanted[LONGEST_WORD + 2];
  (void)snprintf(wanted, sizeof wanted, "%s", key);
  return move(reader, wanted, entry);
}

static CuStatus check_at_entry(const CuReader *reader) {
  TRY(check_reader(reader));
  REQUIRE(reader->payload.source, "reader is not at an entry; cu_reader_next finds one");
  return CUMATRIX_OK;
}

CuStatus cu_reader_read(CuReader *reader, const CuMatrix *x) {
  PUBLIC_CALL();
  TRY(check_at_entry(reader));
  TRY(check_matrix(x, "x"));
  int64_t left = reader->entry.rows * reader->entry.cols - reader->payload.delivered;
  REQUIRE(element_count(x) <= left,
          "x has %" PRId64 " elements, but the entry has %" PRId64 " left", element_count(x), left);
  return record_status(reader, name_entry_in_error(reader, payload_read(&reader->payload, x)));
}

/* A vector is made as a matrix of one column. */
static CuStatus read_whole_entry(CuReader *reader, bool as_vector, CuMatrix *result) {
  TRY(check_at_entry(reader));
  REQUIRE(reader->payload.delivered == 0, "part of the entry has been read already");
  int64_t rows = reader->entry.rows, cols = reader->entry.cols;
  if (as_vector && rows > 1 && cols > 1)
    return name_entry_in_error(reader,
                               FAIL(CUMATRIX_BAD_FORMAT,
                                    "%.500s holds a %" PRId64 " x %" PRId64 " matrix, not a vector",
                                    reader->file.name, rows, cols));
  TRY(record_status(reader, name_entry_in_error(reader, payload_verify(&reader->payload))));
  __attribute__((cleanup(cu_matrix_free))) CuMatrix made = {0};
  TRY(cu_matrix_init(&made, as_vector ? rows * cols : rows, as_vector ? 1 : cols,
                     reader->entry.type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED));
  TRY(cu_reader_read(reader, &made));
  *result = made;
  made = (CuMatrix){0};
  return CUMATRIX_OK;
}

static void close_reader(CuReader **reader) {
  cu_reader_close(*reader);
}

static CuStatus read_file(const char *path, int type, const CuTextOptions *options, bool as_vector,
                          CuMatrix *result) {
  __attribute__((cleanup(close_reader))) CuReader *reader = NULL;
  const CuEntry *entry;
  TRY(cu_reader_open(&reader, path, type));
  TRY(cu_reader_set_text_options(reader, options));
  reader->spills = false;
  TRY(cu_reader_next(reader, &entry));
  if (!entry)
    return FAIL(CUMATRIX_BAD_FORMAT, "%.500s holds no entry", path);
  __attribute__((cleanup(cu_matrix_free))) CuMatrix made = {0};
  TRY(read_whole_entry(reader, as_vector, &made));
  TRY(cu_reader_next(reader, &entry));
  if (entry)
    return FAIL(CUMATRIX_BAD_FORMAT, "%.500s holds several entries; read them with cu_reader_open",
                path);
  *result = made;
  made = (CuMatrix){0};
  return CUMATRIX_OK;
}

CuStatus cu_reader_matrix(CuReader *reader, CuMatrix *m) {
  PUBLIC_CALL();
  REQUIRE_POINTER(m);
  return read_whole_entry(reader, false, m);
}

CuStatus cu_reader_vector(CuReader *reader, CuVector *v) {
  PUBLIC_CALL();
  REQUIRE_POINTER(v);
  CuMatrix column = {0};
  TRY(read_whole_entry(reader, true, &column));
  *v = vector_from_column(&column);
  return CUMATRIX_OK;
}

CuStatus cu_matrix_read(CuMatrix *m, const char *path, int type) {
  PUBLIC_CALL();
  return cu_matrix_read_text(m, path, type, &(CuTextOptions){0});
}

CuStatus cu_matrix_read_text(CuMatrix *m, const char *path, int type,
                             const CuTextOptions *options) {
  PUBLIC_CALL();
  REQUIRE_POINTER(m);
  return read_file(path, type, options, false, m);
}

CuStatus cu_vector_read(CuVector *v, const char *path, int type) {
  PUBLIC_CALL();
  REQUIRE_POINTER(v);
  CuMatrix column = {0};
  TRY(read_file(path, type, &(CuTextOptions){0}, true, &column));
  *v = vector_from_column(&column);
  return CUMATRIX_OK;
}
