/* Kaldi's binary matrices and vectors. */
#include "base/integers.h"
#include "cumatrix/files/formats.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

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
    int length = (int)strlen(tokens[i].text);
    if (input_sees(in, tokens[i].text, length) && is_space(input_peek_at(in, length))) {
      in->cursor += length + 1;
      return &tokens[i];
    }
  }
  return NULL;
}

static CuStatus read_size(Input *in, int64_t *size) {
  char tagged[1 + sizeof(int32_t)];
  TRY(input_read(in, tagged, sizeof tagged));
  if (tagged[0] != INT32_TAG)
    return input_error(in, "a size has the tag %d, not %d", tagged[0], INT32_TAG);
  int32_t value;
  memcpy(&value, tagged + 1, sizeof value);
  *size = value;
  return CUMATRIX_OK;
}

static CuStatus read_compressed_header(Input *in, Layout *layout) {
  struct {
    float min, range;
    int32_t rows, cols;
  } header;
  TRY(input_read(in, &header, sizeof header));
  /* Kaldi writes an empty one with four bytes of rubbish in front, so four NULs are left over. */
  if (header.rows == 0 && header.cols == 0)
    input_take(in, "\0\0\0\0", 4);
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

static bool is_empty(const CuEntry *entry) {
  return entry->rows == 0 || entry->cols == 0;
}

CuStatus kaldi_check_entry(const CuEntry *entry) {
  REQUIRE(is_empty(entry) || larger(entry->rows, entry->cols) <= INT32_MAX,
          "the size is %" PRId64 " x %" PRId64 ", but Kaldi's binary format ends at %d a side; "
          "use .npy",
          entry->rows, entry->cols, INT32_MAX);
  return CUMATRIX_OK;
}

static CuStatus write_tagged(Output *out, int32_t value) {
  TRY(output_reserve(out, 1 + sizeof value));
  *out->cursor = INT32_TAG;
  memcpy(out->cursor + 1, &value, sizeof value);
  out->cursor += 1 + sizeof value;
  return CUMATRIX_OK;
}

/* Kaldi has no integer matrices, so those are written as double. */
static char type_letter(CuType type) {
  switch (type) {
  case CUMATRIX_FLOAT:
    return 'F';
  case CUMATRIX_DOUBLE:
  case CUMATRIX_INT32:
    return 'D';
  }
  __builtin_unreachable();
}

CuStatus kaldi_write_header(Output *out, const CuEntry *entry) {
  TRY(output_write(out, KALDI_MAGIC));
  char token[] = {type_letter(entry->type), entry->is_vector ? 'V' : 'M', ' '};
  if (entry->type != CUMATRIX_INT32 || !entry->is_vector)
    TRY(output_write(out, token, sizeof token));
  /* Kaldi aborts on any empty matrix but 0 x 0. */
  if (!entry->is_vector)
    TRY(write_tagged(out, is_empty(entry) ? 0 : (int32_t)entry->rows));
  return write_tagged(out, is_empty(entry) ? 0 : (int32_t)entry->cols);
}

/* Kaldi has integer vectors but no integer matrices. Doubles hold those exactly. */
CuStatus kaldi_write_integers(Output *out, const CuEntry *entry, const int32_t *integers,
                              int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double value = integers[i];
    TRY(entry->is_vector ? write_tagged(out, integers[i])
                         : output_write(out, &value, sizeof value));
  }
  return CUMATRIX_OK;
}
