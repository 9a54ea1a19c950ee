#include "sink.h"
#include "command.h"
#include <unistd.h>

static CuWriter *writer;

CuFormat as_archive(CuFormat format) {
  return format == CUMATRIX_KALDI_BINARY ? CUMATRIX_ARCHIVE
         : format == CUMATRIX_KALDI_TEXT ? CUMATRIX_TEXT_ARCHIVE
                                         : format;
}

CuFormat choose_format(const Arguments *arguments, const char *path) {
  static const Keyword formats[] = {{"binary", CUMATRIX_KALDI_BINARY},
                                    {"text", CUMATRIX_KALDI_TEXT},
                                    {"ark", CUMATRIX_ARCHIVE},
                                    {"text-ark", CUMATRIX_TEXT_ARCHIVE},
                                    {"npy", CUMATRIX_NPY},
                                    {"csv", CUMATRIX_CSV},
                                    {"tsv", CUMATRIX_TSV},
                                    {"raw", CUMATRIX_RAW},
                                    {0}};
  CuFormat named = cu_format_from_name(path);
  CuFormat format = (CuFormat)option_choice(arguments, "format", formats, (int)named,
                                            "npy, binary, text, ark, text-ark, csv, tsv or raw");
  return named == CUMATRIX_ARCHIVE || named == CUMATRIX_TEXT_ARCHIVE ? as_archive(format) : format;
}

static void discard(void) {
  cu_writer_discard(writer);
}

void sink_open(const char *path, CuFormat format, int64_t total) {
  const char *colon = strchr(path, ':');
  bool to_terminal = strcmp(colon ? colon + 1 : path, "-") == 0 && isatty(STDOUT_FILENO);
  bool is_text = as_archive(format) == CUMATRIX_TEXT_ARCHIVE || format == CUMATRIX_CSV ||
                 format == CUMATRIX_TSV;
  if (to_terminal && !is_text)
    misuse("binary data would go to the terminal; give a file, a pipe or --format text");
  check(cu_writer_open(&writer, path, format));
  atexit(discard);
  if (!to_terminal)
    progress_start(total);
}

void sink_begin(const CuEntry *entry) {
  check(cu_writer_begin(writer, entry));
}

void sink_write(const CuMatrix *block) {
  check(cu_writer_write(writer, block));
  progress_add(block->rows * block->cols);
}

void sink_commit(void) {
  CuWriter *finished = writer;
  writer = NULL;
  check(cu_writer_commit(finished));
}
