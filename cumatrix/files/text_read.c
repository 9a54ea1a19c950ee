/* Tells the kinds of text apart, and reads those of Kaldi, MATLAB and NumPy's print: matrices in
   brackets, and the integer vectors of an archive. text_table.c reads the rest. */
#include "cumatrix/files/formats.h"
#include "cumatrix/files/text_split.h"
#include <inttypes.h>
#include <string.h>

static bool ends_word(int byte) {
  return byte == END_OF_INPUT || is_space(byte) || byte == ',' || byte == ';' || byte == ']' ||
         byte == '[';
}

/* Classifies a word that lies ahead, and returns the place after it. */
static int64_t peek_word(Input *in, int64_t ahead, Cell *cell) {
  cell->length = 0;
  cell->quoted = false;
  for (int byte; cell->length <= LONGEST_WORD && !ends_word(byte = input_peek_at(in, ahead));
       ahead++)
    cell_append(cell, byte);
  if (cell->length > 2 && cell->text[0] == '"' && cell->text[cell->length - 1] == '"')
    cell->text[0] = cell->text[cell->length - 1] = ' ';
  cell_classify(cell, true);
  return ahead;
}

/* False for a bracket before a word, as in the header "time [s]". */
static bool opens_matrix(Input *in, int64_t ahead) {
  if (input_peek_at(in, ahead) != '[')
    return false;
  Cell cell;
  peek_word(in, ahead + 1, &cell);
  return cell.kind < CELL_WORD;
}

void text_skip_comments(Input *in) {
  for (;;) {
    input_take(in, BYTE_ORDER_MARK);
    if (input_sees_at(in, 0, EMPTY_TABLE) && !input_fill(in, sizeof EMPTY_TABLE))
      return;
    int64_t ahead = input_after_space(in, 0);
    int next = input_peek_at(in, ahead);
    Comment comment = comment_ahead(in, ahead);
    if (memchr(in->cursor, '\t', (size_t)ahead) && !comment && next != '[' && next != END_OF_INPUT)
      return; /* the tabs may be a table's empty cells */
    input_skip_space(in);
    comment = comment_ahead(in, 0);
    if (comment == COMMENT_OR_ERROR) { /* above a number, it may be a cell */
      Cell cell;
      peek_word(in, input_after_space(in, peek_word(in, 0, &cell)), &cell);
      comment = cell.kind == CELL_NUMBER ? NO_COMMENT : COMMENT;
    }
    if (!comment)
      return;
    input_skip_to_line_end(in);
  }
}

bool text_key_is_distinct(const char *key, int64_t length) {
  Cell cell = {.length = (int)length};
  memcpy(cell.text, key, (size_t)length);
  cell_classify(&cell, false);
  return cell.kind >= CELL_WORD && !strpbrk(cell.text, ",;|\"#`[");
}

/* Whether the lines are as Kaldi writes integer vectors: a key that is no number, then integers,
   each with a space after it. */
static bool sees_integer_vectors(Input *in) {
  enum { SAMPLE_BYTES = 1 << 14 };
  int64_t ahead = 0;
  do {
    int64_t key = ahead;
    ahead = key + key_length(in, key);
    if (ahead == key || ahead - key > LONGEST_WORD || input_peek_at(in, ahead) != ' ')
      return false;
    if (input_sees_at(in, ahead, " " KEY_MARK) || opens_matrix(in, input_after_space(in, ahead)))
      return true;
    if (!text_key_is_distinct(in->cursor + key, ahead - key))
      return false;
    for (int byte; ahead < SAMPLE_BYTES && !input_sees_at(in, ahead, " \n"); ahead++)
      if (!is_digit(byte = input_peek_at(in, ahead)) && byte != ' ' && byte != '-')
        return false;
    ahead += 2;
  } while (ahead < SAMPLE_BYTES && input_peek_at(in, ahead) != END_OF_INPUT);
  return true;
}

bool text_is_archive(Input *in) {
  int64_t length = key_length(in, 0);
  /* Our own spacing after a key marks an archive, even if the key looks like a comment. */
  if (length > 1 && (input_sees_at(in, length, " " KEY_MARK) || input_sees_at(in, length, "  [ ") ||
                     input_sees_at(in, length, "  [\n")))
    return !opens_matrix(in, 0);
  text_skip_comments(in);
  if (opens_matrix(in, 0))
    return false;
  length = key_length(in, 0);
  return (length > 0 && opens_matrix(in, input_after_space(in, length))) ||
         sees_integer_vectors(in);
}

typedef struct Parser {
  Values *values;
  int depth; /* open brackets; in the second, as in [[1, 2], [3, 4]], a row may span lines */
  int64_t rows, cols;
  bool is_matrix; /* the layout says so, even if there is one row */
  /* In the row so far: */
  int64_t numbers;
  bool by_space, by_unspaced_comma; /* what has stood between them */
  /* Since the last number: */
  int64_t commas;
  bool spaced;
} Parser;

static CuStatus take_number(Parser *p) {
  Input *in = p->values->in;
  if (p->commas > (p->numbers > 0))
    return input_error(in, "field %" PRId64 " is empty; write nan for a missing value",
                       p->numbers + 1);
  p->by_space |= p->numbers > 0 && p->commas == 0;
  p->by_unspaced_comma |= p->commas > 0 && !p->spaced;
  if (p->by_space && p->by_unspaced_comma)
    return input_error(in, "the commas may be separators or parts of numbers, as in 1,5; "
                           "in brackets, write decimal points and one kind of separator");
  Cell cell;
  int64_t length = peek_word(in, 0, &cell);
  in->cursor += length;
  if (cell.kind == CELL_EMPTY) /* a no-break space */
    return CUMATRIX_OK;
  p->numbers++;
  p->commas = 0;
  p->spaced = false;
  return cell_store(&cell, DECIMAL_POINT, "", p->values);
}

static CuStatus end_row(Parser *p) {
  int64_t numbers = p->numbers;
  p->numbers = p->commas = 0;
  p->by_space = p->by_unspaced_comma = false;
  if (numbers == 0)
    return CUMATRIX_OK;
  if (p->rows > 0 && numbers != p->cols)
    return input_error(p->values->in,
                       "this row has %" PRId64 " number%s, but each row before it has %" PRId64,
                       numbers, numbers == 1 ? "" : "s", p->cols);
  p->cols = numbers;
  p->rows++;
  return CUMATRIX_OK;
}

static CuStatus take_punctuation(Parser *p, int byte) {
  Input *in = p->values->in;
  bool opens = byte == '[', closes = byte == ']', line_ends = is_line_end(byte);
  if ((p->depth == 0 && (opens || closes || byte == ';')) ||
      (opens && (p->depth == 2 || p->numbers > 0)))
    return input_error(in, "this %c is out of place", byte);
  p->is_matrix |= opens || (line_ends && p->rows == 0 && p->numbers == 0);
  if (opens || closes || byte == ';' || (line_ends && p->depth < 2))
    TRY(end_row(p));
  p->depth += opens - closes;
  p->commas += byte == ',';
  p->spaced |= is_space(byte);
  if (line_ends)
    input_take_line_end(in);
  else
    in->cursor++;
  return CUMATRIX_OK;
}

/* Reads up to the closing bracket or, if none is open, to the end of the line. */
static CuStatus parse_rows(Parser *p) {
  Input *in = p->values->in;
  bool bracketed = p->depth > 0;
  for (int byte; byte = input_peek(in), bracketed ? p->depth > 0 : !ends_line_or_input(byte);) {
    if (byte == END_OF_INPUT)
      return input_error(in, "the file ends before the closing ]");
    if (ends_word(byte))
      TRY(take_punctuation(p, byte));
    else if (comment_ahead(in, 0))
      input_skip_to_line_end(in);
    else
      TRY(take_number(p));
  }
  TRY(input_status(in));
  return end_row(p);
}

CuStatus text_read(Input *in, const CuTextOptions *table, int type, Spool *spool, Layout *layout) {
  CuType spooled =
      type == CUMATRIX_AS_STORED || !is_basic_type((CuType)type) ? CUMATRIX_DOUBLE : (CuType)type;
  *layout = (Layout){.encoding = encoding_of(spooled), .type = spooled};
  Values values = {in, spool, spooled, .all_integers = true};
  if (table) {
    text_skip_comments(in);
    if (input_take(in, EMPTY_TABLE))
      return CUMATRIX_OK;
    if (!opens_matrix(in, 0))
      return text_read_table(table, &values, layout);
  }
  bool line_ended = input_skip_space(in), bracketed = input_take(in, "[");
  Parser p = {&values, .depth = bracketed};
  /* In an archive, Kaldi's integer vectors fill the rest of the key's line, and may be empty. */
  if (bracketed || !line_ended)
    TRY(parse_rows(&p));
  if (bracketed)
    input_take(in, ";");
  else if (values.all_integers)
    layout->type = CUMATRIX_INT32;
  layout->is_vector = !bracketed || (p.rows == 1 && !p.is_matrix);
  layout->rows = layout->is_vector ? 1 : p.rows;
  layout->cols = p.cols;
  return CUMATRIX_OK;
}
