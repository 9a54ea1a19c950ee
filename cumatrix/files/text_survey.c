#include "cumatrix/files/text_survey.h"
#include "base/integers.h"
#include <inttypes.h>
#include <string.h>

static int64_t first_nonzero(int64_t line, int64_t later_line) {
  return line ? line : later_line;
}

static void add_marks(Marks *marks, Marks more) {
  *marks = (Marks){marks->proven ? marks->proven : more.proven,
                   first_nonzero(marks->point_line, more.point_line),
                   first_nonzero(marks->comma_line, more.comma_line)};
}

static void note_number(Row *row, const Cell *cell) {
  const char *mark = strpbrk(cell->text, ".,");
  if (!mark)
    return;
  row->has_fraction |= row->cells > 0;
  add_marks(&row->marks, cell->marks != EITHER_MARK ? (Marks){.proven = cell->marks}
                         : *mark == '.'             ? (Marks){.point_line = row->line}
                                                    : (Marks){.comma_line = row->line});
}

static void note_body_cell(Row *row, const Cell *cell, bool opens_body) {
  row->body[cell->kind]++;
  row->has_leading_zero |= cell->text[0] == '0' && is_digit(cell->text[1]);
  if (cell->kind == CELL_EMPTY || (!opens_body && row->low == UNKNOWN))
    return;
  int64_t count = parse_count(cell->text);
  row->low = opens_body ? count : count > row->high ? row->low : UNKNOWN;
  row->high = count;
}

/* The first `labels` cells are known not to be data. False at the end of the input. */
static bool read_row(Input *in, char separator, int64_t labels, Row *row) {
  if (input_peek(in) == END_OF_INPUT)
    return false;
  *row = (Row){.line = in->line, .index = UNKNOWN, .low = UNKNOWN};
  Splitter splitter = {.in = in, .separator = separator};
  bool quoted_index = false;
  for (Cell cell; split_cell(&splitter, &cell); row->cells++) {
    int64_t column = row->cells;
    if (column == 0) {
      row->first = labels > 0 && cell.kind == CELL_MALFORMED ? CELL_WORD : cell.kind;
      row->index = parse_count(cell.text);
      quoted_index = cell.quoted && row->index != UNKNOWN;
    } else if (column >= labels) {
      note_body_cell(row, &cell, column == larger(labels, 1));
    }
    if (cell.kind == CELL_EMPTY)
      continue;
    row->quoted += cell.quoted && !strchr(cell.text, ',');
    row->extent = column + 1;
    row->filled |= column_bit(column);
    if (cell.kind == CELL_NUMBER && column >= labels)
      note_number(row, &cell);
    if (quoted_index && !cell.quoted) /* R quotes row names, and no numbers */
      row->first = CELL_WORD;
  }
  row->comment = splitter.comment;
  row->open_quote = splitter.open_quote;
  return true;
}

static int64_t numbers_in(const Row *row) {
  return row->body[CELL_NUMBER] + (row->first == CELL_NUMBER);
}

static int row_score(const Row *row) {
  enum { NOT_DATA, SOME_NUMBERS, ONE_NUMBER, LABEL_AND_NUMBERS, ONLY_NUMBERS };
  if (row->cells < 2 || numbers_in(row) == 0)
    return NOT_DATA;
  if (row->body[CELL_WORD] + row->body[CELL_MALFORMED] > 0)
    return SOME_NUMBERS;
  if (row->first == CELL_WORD || row->first == CELL_MALFORMED)
    return LABEL_AND_NUMBERS;
  return numbers_in(row) + row->body[CELL_MISSING] + (row->first == CELL_MISSING) > 1 ? ONLY_NUMBERS
                                                                                      : ONE_NUMBER;
}

int64_t separator_score(Input *in, char separator, char decimal) {
  enum { SAMPLE_ROWS = 16, SAMPLE_BYTES = 1 << 18 };
  int64_t score = 0, cells_above = 0, end = input_offset(in) + SAMPLE_BYTES;
  Row row;
  for (int64_t i = 0;
       (i < SAMPLE_ROWS || input_offset(in) < end) && read_row(in, separator, 0, &row); i++) {
    /* Commas can be both decimal marks and separators only if such numbers are in quotes. */
    bool quotes_commas = row.marks.proven == DECIMAL_COMMA || row.marks.comma_line;
    if (row_score(&row) == 0 || (separator == decimal && !quotes_commas))
      continue;
    /* Tabs that only line numbers up give rows of varying length. */
    bool ragged = separator == '\t' && cells_above && row.cells != cells_above;
    score += row_score(&row) - ragged;
    cells_above = row.cells;
  }
  return score;
}

/* Whether a row above the data is a title, a header or a row of units. */
static bool is_heading(const Row *row, const Row *above) {
  if (numbers_in(row) > 0)
    return row->first == CELL_WORD && row->body[CELL_WORD] > 0; /* "Results of run 5", perhaps */
  if (row->body[CELL_WORD] > 0)
    return true;
  bool may_be_label = is_header(above) && row->cells == above->cells;
  return row->first == CELL_WORD && !may_be_label &&
         row->body[CELL_MISSING] + row->body[CELL_MALFORMED] == 0;
}

/* A header of several rows names a column if any of them does. */
static void add_heading(Survey *s, const Row *row) {
  Row above = s->heading;
  s->heading = *row;
  if (is_header(&above) && above.cells == row->cells) {
    s->heading.filled |= above.filled;
    s->heading.extent = larger(row->extent, above.extent);
  }
}

static void add_to_column(FirstColumn *column, const Row *row) {
  if (column->rows == 0)
    column->start = row->index;
  column->has[row->first] = true;
  column->not_indices |= row->index == UNKNOWN && row->first != CELL_EMPTY;
  column->not_consecutive |= row->index == UNKNOWN || row->index - column->rows != column->start;
  column->rows++;
}

static CuStatus add_data(Survey *s, const Row *row, bool by_comma, const Input *in) {
  int64_t rows = s->first_column.rows;
  if (rows == 0) {
    s->top = *row;
    s->width = row->cells;
  } else {
    add_to_column(&s->below_top, row);
  }
  if (rows == 1)
    s->second = *row;
  const char *advice = rows > 1 ? "" : "; if that is a heading, " OPTION_HINT("header", "LINES");
  if (by_comma && row->cells + s->width == 3 && row->first == CELL_NUMBER)
    advice = "; if the commas are decimal, " OPTION_HINT("decimal", "comma");
  if (row->cells < s->extent || row->extent > s->width)
    return input_error_at(
        in, row->line, "this row has %" PRId64 " cell%s, but each row before it has %" PRId64 "%s",
        row->cells, row->cells == 1 ? "" : "s", s->width, advice);
  add_to_column(&s->first_column, row);
  s->width = smaller(s->width, row->cells);
  s->extent = larger(s->extent, row->extent);
  s->filled |= row->filled;
  s->has_fraction |= row->has_fraction;
  s->has_leading_zero |= row->has_leading_zero;
  add_marks(&s->marks, row->marks);
  s->first_line = first_nonzero(s->first_line, row->line);
  s->last_line = row->line;
  return CUMATRIX_OK;
}

/* Lines whose meaning depends on what follows them. */
typedef struct Pending {
  int64_t empty_row, blank_line;
  int64_t mixed_heading; /* has words and numbers: a title only if a plain heading follows */
} Pending;

static void note_gap(Survey *s, Pending *pending, const Row *row, const CuTextOptions *options) {
  bool in_data = s->first_column.rows > 0;
  if (row->comment == COMMENT_OR_ERROR)
    s->error_line = first_nonzero(s->error_line, row->line);
  if (row->comment != NO_COMMENT)
    return;
  if (row->cells == 0 && (in_data || s->heading.cells > 0))
    pending->blank_line = first_nonzero(pending->blank_line, row->line);
  if (row->cells > 0 && (in_data || s->heading.extent != 1)) { /* not just space under a title */
    pending->empty_row = first_nonzero(pending->empty_row, row->line);
    if (options->empty == CUMATRIX_EMPTY_NAN)
      s->last_line = row->line;
  }
}

CuStatus survey_table(Input *in, const CuTextOptions *options, Survey *s) {
  *s = (Survey){0};
  Pending pending = {0};
  for (Row row; read_row(in, options->separator, options->labels, &row);) {
    bool declared_heading = row.line <= options->header;
    if (row.open_quote)
      return input_error_at(in, row.line, "a quote is not closed");
    if (row.extent == 0) {
      if (!declared_heading)
        note_gap(s, &pending, &row, options);
    } else if (declared_heading ||
               (!options->header && s->first_column.rows == 0 && is_heading(&row, &s->heading))) {
      add_heading(s, &row);
      bool mixed = !declared_heading && numbers_in(&row) > 0;
      pending =
          (Pending){.mixed_heading = mixed ? first_nonzero(pending.mixed_heading, row.line) : 0};
    } else if (pending.mixed_heading) {
      break;
    } else {
      s->empty_row = first_nonzero(s->empty_row, pending.empty_row);
      s->blank_line = first_nonzero(s->blank_line, pending.blank_line);
      s->first_line =
          first_nonzero(s->first_line, first_nonzero(pending.empty_row, pending.blank_line));
      TRY(add_data(s, &row, options->separator == ',', in));
    }
  }
  if (pending.mixed_heading)
    return input_error_at(
        in, pending.mixed_heading,
        "this row mixes numbers and words; if it is a heading, " OPTION_HINT(
            "header", "LINES") "; if the words are labels, " OPTION_HINT("labels", "COLUMNS"));
  return s->first_column.rows > 0 ? input_status(in) : input_error(in, "the file holds no numbers");
}
