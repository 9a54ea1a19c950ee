/* Writes the entries of a file, whole or in blocks. */
#include "base/integers.h"
#include "base/memory.h"
#include "cumatrix/files/formats.h"
#include "cumatrix/files/names.h"
#include "cumatrix/files/runs.h"
#include <string.h>

struct CuWriter {
  CuFormat format;
  bool started, failed, has_list;
  CuEntry entry;          /* without its key */
  const TextStyle *style; /* NULL if binary */
  int64_t written, total; /* elements of the entry */
  Output out;
  Output list; /* an scp list of the entries */
};

static bool is_kaldi_binary(CuFormat format) {
  return format == CUMATRIX_KALDI_BINARY || format == CUMATRIX_ARCHIVE;
}

static CuStatus open_outputs(CuWriter *writer, const char *path, const char *list) {
  TRY(output_open(&writer->out, path));
  if (!list)
    return CUMATRIX_OK;
  REQUIRE(is_archive(writer->format), "ark,scp: writes an archive, but the format is another");
  REQUIRE(writer->out.replaces, "a list cannot point into %.500s, which is not a regular file",
          writer->out.name);
  writer->has_list = true;
  TRY(output_open(&writer->list, list));
  REQUIRE(!writer->list.replaces || !output_same_target(&writer->out, &writer->list),
          "the archive and its list are both %.500s", list);
  return CUMATRIX_OK;
}

CuStatus cu_writer_open(CuWriter **writer, const char *path, CuFormat format) {
  PUBLIC_CALL();
  REQUIRE_POINTER(writer);
  *writer = NULL;
  REQUIRE((unsigned)format <= CUMATRIX_RAW, "format is %d, which is not a CuFormat", (int)format);
  FileName name;
  TRY(name_parse(path, &name));
  if (name.is_list)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "\"%.500s\" names an scp list; write one with its archive, as ark,scp:ARCHIVE,LIST",
                path);
  if (format == CUMATRIX_BY_NAME)
    format = name.format;
  REQUIRE(format != CUMATRIX_BY_NAME,
          "the name \"%.500s\" does not tell the format; give one, or end it in "
          ".npy, .mat, .vec, .txt, .ark, .csv, .tsv or .raw",
          path);
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, sizeof(CuWriter), &memory));
  CuWriter *made = memset(memory, 0, offsetof(CuWriter, out));
  made->format = format;
  CuStatus status = open_outputs(made, name.path, name.list);
  if (status == CUMATRIX_OK)
    *writer = made;
  else
    cu_writer_discard(made);
  return status;
}

void cu_writer_discard(CuWriter *writer) {
  if (!writer)
    return;
  output_close(&writer->out);
  if (writer->has_list)
    output_close(&writer->list);
  memory_release(CUMATRIX_HOST, writer);
}

static CuStatus check_writer(const CuWriter *writer) {
  REQUIRE_POINTER(writer);
  REQUIRE(!writer->failed, "writer has failed before, so its file is incomplete");
  return CUMATRIX_OK;
}

static CuStatus check_between_entries(const CuWriter *writer) {
  TRY(check_writer(writer));
  REQUIRE(writer->written == writer->total,
          "only %" PRId64 " of the entry's %" PRId64 " elements are written", writer->written,
          writer->total);
  return CUMATRIX_OK;
}

static CuStatus check_key(const char *key) {
  REQUIRE(key && *key, "each entry of an archive needs a key");
  int64_t length = (int64_t)strlen(key);
  REQUIRE(length <= LONGEST_WORD, "key has %" PRId64 " bytes; the limit is %d", length,
          LONGEST_WORD);
  for (int64_t i = 0; i < length; i++)
    REQUIRE(is_key_byte((unsigned char)key[i]),
            "key is \"%s\"; it cannot hold white space or control bytes",
            excerpt(key, length).text);
  return CUMATRIX_OK;
}

static CuStatus check_entry(const CuWriter *writer, const CuEntry *entry) {
  REQUIRE_POINTER(entry);
  REQUIRE(cu_type_size(entry->type), "the type is %d, which is not a CuType", (int)entry->type);
  bool in_npy = traits_of(entry->type).npy_kind;
  REQUIRE(is_basic_type(entry->type) || writer->format == CUMATRIX_RAW ||
              (in_npy && writer->format == CUMATRIX_NPY),
          "this format has no %s; write %s.raw, or convert it to %s", type_name(entry->type),
          in_npy ? ".npy or " : "", type_name(traits_of(entry->type).computed_in));
  int64_t count;
  REQUIRE(entry->rows >= 0 && entry->cols >= 0 &&
              !__builtin_mul_overflow(entry->rows, entry->cols, &count),
          "the size %" PRId64 " x %" PRId64 " is impossible", entry->rows, entry->cols);
  REQUIRE(!entry->is_vector || entry->rows == 1, "rows is %" PRId64 ", but a vector has one row",
          entry->rows);
  if (is_archive(writer->format))
    TRY(check_key(entry->key));
  else
    REQUIRE(!writer->started, "%.500s is not an archive, so it holds only one matrix",
            writer->out.name);
  REQUIRE(!is_kaldi_binary(writer->format) || count == 0 ||
              larger(entry->rows, entry->cols) <= INT32_MAX,
          "the size is %" PRId64 " x %" PRId64 ", but Kaldi's binary format ends at %d a side; "
          "use .npy",
          entry->rows, entry->cols, INT32_MAX);
  int64_t fewest_bytes = text_style(writer->format, entry) ? 2 : element_bytes(entry->type);
  return output_check_room(&writer->out, (double)count * (double)fewest_bytes);
}

static CuStatus record_status(CuWriter *writer, CuStatus status) {
  writer->failed = status != CUMATRIX_OK;
  return status;
}

static CuStatus write_header(CuWriter *writer, const CuEntry *entry) {
  Output *out = &writer->out;
  if (is_archive(writer->format))
    TRY(output_print(out, "%s ", entry->key));
  if (writer->has_list)
    TRY(output_print(&writer->list, "%s %s:%" PRId64 "\n", entry->key, out->name,
                     output_offset(out)));
  if (is_kaldi_binary(writer->format))
    return kaldi_write_header(out, entry);
  if (writer->format == CUMATRIX_NPY)
    return npy_write_header(out, entry);
  return writer->style && writer->total == 0 ? output_print(out, "%s", writer->style->if_empty)
                                             : CUMATRIX_OK;
}

CuStatus cu_writer_begin(CuWriter *writer, const CuEntry *entry) {
  PUBLIC_CALL();
  TRY(check_between_entries(writer));
  TRY(check_entry(writer, entry));
  writer->started = true;
  writer->entry = *entry;
  writer->entry.key = NULL;
  writer->style = text_style(writer->format, entry);
  writer->written = 0;
  writer->total = entry->rows * entry->cols;
  return record_status(writer, write_header(writer, entry));
}

static CuStatus write_run(void *context, void *elements, CuType type, int64_t count) {
  CuWriter *writer = context;
  Output *out = &writer->out;
  if (writer->style)
    TRY(text_write(out, writer->style, &writer->entry, writer->written, elements, count));
  else if (is_integer_type(type) && is_kaldi_binary(writer->format))
    TRY(kaldi_write_integers(out, &writer->entry, elements, count));
  else
    TRY(output_write(out, elements, count * element_bytes(type)));
  writer->written += count;
  if (writer->written < writer->total)
    return CUMATRIX_OK;
  if (writer->style)
    TRY(output_print(out, "%s", writer->style->closing));
  /* Whoever reads a pipe may be waiting for this entry. */
  return out->replaces ? CUMATRIX_OK : output_flush(out);
}

CuStatus cu_writer_write(CuWriter *writer, const CuMatrix *x) {
  PUBLIC_CALL();
  TRY(check_writer(writer));
  TRY(check_matrix(x, "x"));
  REQUIRE(writer->started, "no entry has begun; cu_writer_begin begins one");
  REQUIRE(x->type == writer->entry.type, "x is %s, but the entry is %s", type_name(x->type),
          type_name(writer->entry.type));
  int64_t left = writer->total - writer->written;
  REQUIRE(element_count(x) <= left,
          "x has %" PRId64 " elements, but the entry has room for %" PRId64 " more",
          element_count(x), left);
  if (!writer->style)
    output_expect(&writer->out, element_count(x) * element_bytes(x->type));
  return record_status(writer, for_each_run(x, TASK_READS, write_run, writer));
}

CuStatus cu_writer_matrix(CuWriter *writer, const char *key, const CuMatrix *m) {
  PUBLIC_CALL();
  TRY(check_matrix(m, "m"));
  TRY(cu_writer_begin(writer, &(CuEntry){key, m->rows, m->cols, m->type, false}));
  return cu_writer_write(writer, m);
}

CuStatus cu_writer_vector(CuWriter *writer, const char *key, const CuVector *v) {
  PUBLIC_CALL();
  CuMatrix column;
  TRY(check_vector(v, "v", &column));
  TRY(cu_writer_begin(writer, &(CuEntry){key, 1, v->dim, v->type, true}));
  return cu_writer_write(writer, &column);
}

static CuStatus commit(CuWriter *writer) {
  TRY(check_between_entries(writer));
  REQUIRE(writer->started || is_archive(writer->format), "no matrix was written to %.500s",
          writer->out.name);
  TRY(output_finish(&writer->out));
  if (writer->has_list)
    TRY(output_finish(&writer->list));
  TRY(output_commit(&writer->out));
  return writer->has_list ? output_commit(&writer->list) : CUMATRIX_OK;
}

/* Commits if all has gone well so far. */
static CuStatus finish(CuWriter *writer, CuStatus status) {
  if (status == CUMATRIX_OK)
    status = commit(writer);
  cu_writer_discard(writer);
  return status;
}

CuStatus cu_writer_commit(CuWriter *writer) {
  PUBLIC_CALL();
  return finish(writer, CUMATRIX_OK);
}

CuStatus cu_matrix_write(const CuMatrix *m, const char *path, CuFormat format) {
  PUBLIC_CALL();
  CuWriter *writer;
  TRY(cu_writer_open(&writer, path, format));
  return finish(writer, cu_writer_matrix(writer, NULL, m));
}

CuStatus cu_vector_write(const CuVector *v, const char *path, CuFormat format) {
  PUBLIC_CALL();
  CuWriter *writer;
  TRY(cu_writer_open(&writer, path, format));
  return finish(writer, cu_writer_vector(writer, NULL, v));
}
