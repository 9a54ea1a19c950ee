/* Kaldi's binary matrices and vectors. */
#include "base/integers.h"
#include "cumatrix/files/formats.h"

typedef struct Token {
  const char *text;
  Encoding encoding;
  bool is_vector;
} Token;

static const Token tokens[] = {{"FM", FLOAT32, false},        {"DM", FLOAT64, false},
                               {"FV", FLOAT32, true},         {"DV", FLOAT64, true},
                               {"CM", QUARTILE_CODE8, false}, {"CM2", LINEAR_CODE16, false},
                               {"CM3", LINEAR_CODE8, false}};

/* An integer vector has no token. */
static const Token integer_vector = {"", TAGGED_INT32, true};

static const Token *take_token(Input *in) {
  if (input_peek(in) == INT32_TAG)
    return &integer_vector;
  input_skip_space(in);
  for (int i = 0; i < COUNT_OF(tokens); i++) {
    size_t length = strlen(tokens[i].text);
    if (input_matches(in, 0, tokens[i].text, length) &&
        is_space(input_peek_at(in, (int64_t)length))) {
      in->cursor += length + 1;
      return &tokens[i];
    }
  }
  return NULL;
}

static CuStatus read_size(Input *in, int64_t *size) {
  TaggedInt32 tagged;
  TRY(input_read(in, &tagged, sizeof tagged));
  *size = tagged.value;
  return tagged.tag == INT32_TAG
             ? CUMATRIX_OK
             : input_error(in, "a size has the tag %d, not %d", tagged.tag, INT32_TAG);
}

static CuStatus read_compressed_header(Input *in, Layout *layout) {
  struct {
    float min, range;
    int32_t rows, cols;
  } header;
  TRY(input_read(in, &header, sizeof header));
  /* Kaldi writes an empty one with four bytes of rubbish in front, so four NULs are left over. */
  if (header.rows == 0 && header.cols == 0)
    input_take(in, "\0\0\0\0");
  else if (!isfinite(header.min) || !isfinite(header.range))
    return input_error(in, "the compressed matrix's range is not finite");
  layout->min = header.min;
  layout->range = header.range;
  layout->rows = header.rows;
  layout->cols = header.cols;
  layout->by_column = layout->encoding == QUARTILE_CODE8;
  return CUMATRIX_OK;
}

CuStatus kaldi_read_header(Input *in, Layout *layout) {
  in->line = UNKNOWN;
  const Token *token = take_token(in);
  if (!token && !input_fill(in, 4))
    return input_error(in, "the file is cut short in a header");
  if (!token)
    return input_error(in, "the Kaldi object that starts \"%s\" is not a matrix or a vector",
                       excerpt(in->cursor, smaller(in->end - in->cursor, 16)).text);
  *layout = (Layout){.rows = 1,
                     .is_vector = token->is_vector,
                     .encoding = token->encoding,
                     .type = encodings[token->encoding].type};
  if (token->text[0] == 'C')
    return read_compressed_header(in, layout);
  if (!token->is_vector)
    TRY(read_size(in, &layout->rows));
  return read_size(in, &layout->cols);
}

static CuStatus write_tagged(Output *out, int64_t value) {
  return output_write(out, &(TaggedInt32){INT32_TAG, (int32_t)value}, sizeof(TaggedInt32));
}

/* Kaldi has no integer matrices, so those are written as double. */
static char type_letter(CuType basic_type) {
  return basic_type == CUMATRIX_FLOAT ? 'F' : 'D';
}

CuStatus kaldi_write_header(Output *out, const CuEntry *entry) {
  TRY(output_write(out, KALDI_MAGIC, sizeof KALDI_MAGIC - 1));
  if (!is_integer_type(entry->type) || !entry->is_vector)
    TRY(output_print(out, "%c%c ", type_letter(entry->type), entry->is_vector ? 'V' : 'M'));
  bool is_empty = entry->rows == 0 || entry->cols == 0; /* Kaldi aborts unless that is 0 x 0 */
  if (!entry->is_vector)
    TRY(write_tagged(out, is_empty ? 0 : entry->rows));
  return write_tagged(out, is_empty ? 0 : entry->cols);
}

CuStatus kaldi_write_integers(Output *out, const CuEntry *entry, const int32_t *integers,
                              int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double value = integers[i];
    TRY(entry->is_vector ? write_tagged(out, integers[i])
                         : output_write(out, &value, sizeof value));
  }
  return CUMATRIX_OK;
}
