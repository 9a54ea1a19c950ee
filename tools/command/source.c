#include "source.h"
#include "command.h"

void source_open(Source *source, const Arguments *arguments, int type) {
  *source = (Source){.path = arguments->operands[0], .key = option_text(arguments, "key")};
  CuTextOptions options = text_options(arguments);
  /* Reading sets the pace, and more threads would only spin between blocks. */
  check(cu_cpu_set_threads(1));
  check(cu_reader_open(&source->reader, source->path, type));
  check(cu_reader_set_text_options(source->reader, &options));
}

bool source_next(Source *source) {
  check(source->key ? cu_reader_find(source->reader, source->key, &source->entry)
                    : cu_reader_next(source->reader, &source->entry));
  if (!source->entry && source->key && source->entries == 0)
    fail("%s has no entry with the key \"%s\"", source->path, source->key);
  if (!source->entry)
    return false;
  source->entries++;
  source->unread = source->entry->rows * source->entry->cols;
  return true;
}

bool source_read(Source *source, CuMatrix *block) {
  static double buffer[BLOCK_ELEMENTS];
  int64_t count = least(source->unread, BLOCK_ELEMENTS);
  *block = cu_matrix_wrap(buffer, 1, count, count, source->entry->type, CUMATRIX_HOST);
  check(cu_reader_read(source->reader, block));
  source->unread -= count;
  return count > 0;
}
