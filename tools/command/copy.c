/* cumatrix copy */
#include "command.h"
#include "sink.h"
#include "source.h"

static const char usage[] =
    "Usage: cumatrix copy IN OUT [OPTION...]\n"
    "Converts a file.\n" SOURCE_HELP "\n" FORMAT_HELP
    "  --type TYPE        float, double or int32; by default as stored, and text is double;\n"
    "                     also float16, int64 or uint8 in .npy and .raw, and bfloat16 in .raw\n"
    "  --key KEY          the entry to take from an archive, or to put in one\n" TEXT_HELP;

/* An archive stays one, unless an entry is picked or OUT's name asks for one binary matrix. */
static bool keeps_keys(const Arguments *arguments, const Source *source, CuFormat format) {
  return source->entry->key && !source->key &&
         (format == CUMATRIX_KALDI_TEXT || option_text(arguments, "format"));
}

static void copy_entry(Source *source, bool to_archive, bool to_vector) {
  CuEntry entry = *source->entry;
  if (to_vector && (entry.rows <= 1 || entry.cols <= 1))
    entry = (CuEntry){entry.key, 1, entry.rows * entry.cols, entry.type, true};
  if (!entry.key)
    entry.key = source->key ? source->key : "matrix";
  if (source->entries > 1 && !to_archive)
    fail("%s holds several entries; pick one with --key, or write an .ark", source->path);
  sink_begin(&entry);
  for (CuMatrix block; source_read(source, &block);)
    sink_write(&block);
}

void run_copy(int argc, char **argv) {
  Arguments arguments = {.names = {"format", "type", "key", TEXT_OPTIONS}};
  if (!parse_arguments(&arguments, argc, argv, usage, 2, "an input and an output"))
    return;
  CuFormat format = choose_format(&arguments, arguments.operands[1]);
  Source source;
  source_open(&source, &arguments, option_type(&arguments));
  /* An empty input is most often a pipe whose writer has failed. */
  if (!source_next(&source))
    fail("%s holds no entry, so nothing is written", source.path);
  if (keeps_keys(&arguments, &source, format))
    format = as_archive(format);
  sink_open(arguments.operands[1], format, source.entry->key ? 0 : source.unread);
  do
    copy_entry(&source, format == CUMATRIX_ARCHIVE || format == CUMATRIX_TEXT_ARCHIVE,
               has_ending(arguments.operands[1], ".vec"));
  while (source_next(&source));
  sink_commit();
  cu_reader_close(source.reader);
}
