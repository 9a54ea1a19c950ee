/* The text is read three times: a sample to choose the separator, all of it to survey the rows,
   and again to convert them. Each choice that the survey leaves open is an error that names the
   option which settles it. */
#include "base/integers.h"
#include "cumatrix/files/formats.h"
#include "cumatrix/files/text_survey.h"
#include <inttypes.h>
#include <string.h>

typedef struct Table {
  Input *in;
  int64_t start, start_line; /* of the text */
  CuTextOptions options;
  Survey survey;
  /* What is decided: */
  int64_t labels, columns; /* `columns` includes the labels and the skipped ones */
  ColumnSet skipped;
  unsigned mark;
} Table;

static CuStatus rewind_table(Table *t) {
  TRY(input_seek(t->in, t->start));
  t->in->line = t->start_line;
  return CUMATRIX_OK;
}

/* Excel may name the separator in a first line such as "sep=;". */
static char take_separator_line(Input *in) {
  int separator = input_sees(in, "sep=") ? input_peek_at(in, 4) : END_OF_INPUT;
  if (ends_line_or_input(separator) || !ends_line_or_input(input_peek_at(in, 5)))
    return 0;
  input_skip_to_line_end(in);
  input_take_line_end(in);
  return (char)separator;
}

/* A tie goes to the separator that is least likely to be part of a cell. */
static CuStatus choose_separator(Table *t) {
  int64_t best = 0;
  t->options.separator = ' ';
  for (const char *candidate = ";\t|, "; *candidate; candidate++) {
    int64_t score = separator_score(t->in, *candidate, t->options.decimal);
    TRY(rewind_table(t));
    if (score > best) {
      best = score;
      t->options.separator = *candidate;
    }
  }
  return CUMATRIX_OK;
}

static bool body_is_sequence_from(const Row *row, int64_t low) {
  return row->low == low && row->high - low == row->body[CELL_NUMBER] - 1;
}

static bool is_row_index(const FirstColumn *column) {
  return !column->not_consecutive && column->start <= 1;
}

static bool holds_labels(const FirstColumn *column) {
  return column->has[CELL_WORD] && !column->has[CELL_NUMBER];
}

typedef enum Verdict { NO, YES, AMBIGUOUS } Verdict;

/* Columns may have numbers for names: pandas' default is 0, 1, 2, and years are common. */
static Verdict top_row_is_header(const Table *t) {
  enum { EARLIEST_YEAR = 1000 };
  const Survey *s = &t->survey;
  const Row *top = &s->top;
  const FirstColumn *below = &s->below_top;
  if (t->options.header || below->rows == 0)
    return NO;
  if (top->extent == 1 && top->cells > 1 && top->first == CELL_WORD && !below->has[CELL_WORD])
    return AMBIGUOUS; /* pandas may give the index's name a row of its own */
  bool only_top_is_quoted = top->quoted == top->cells && s->second.quoted == 0;
  if (only_top_is_quoted && top->first == CELL_NUMBER && s->heading.cells != top->cells)
    return AMBIGUOUS; /* R quotes column names, even numeric ones, and no values */
  if (only_top_is_quoted && top->cells == 1 && s->heading.cells > 1)
    return AMBIGUOUS; /* "" under several words is NaN, or the gap below a title */
  if (top->body[CELL_NUMBER] == 0 ||
      (is_header(&s->heading) && s->heading.cells >= top->extent - 1))
    return NO;
  if (top->first == CELL_EMPTY) {
    bool numbered = body_is_sequence_from(top, 0);
    if (holds_labels(below) || (numbered && is_row_index(below)))
      return YES;
    bool years =
        top->low >= EARLIEST_YEAR && body_is_sequence_from(top, top->low) && top->high > top->low;
    return numbered || years || (below->rows > 1 && is_row_index(below)) ? AMBIGUOUS : NO;
  }
  if (top->first == CELL_WORD) {
    bool looks_like_names = top->low == 0 || top->low >= EARLIEST_YEAR || s->has_fraction;
    bool rises = top->low != UNKNOWN && top->high > top->low;
    return holds_labels(below) && rises && looks_like_names ? AMBIGUOUS : NO;
  }
  bool numbered = top->index == 0 && body_is_sequence_from(top, 1) &&
                  (t->options.separator != ' ' || s->has_fraction);
  bool sequence_continues =
      s->second.index == top->extent && body_is_sequence_from(&s->second, top->extent + 1);
  return numbered && !sequence_continues ? AMBIGUOUS : NO;
}

/* "a,," right above "b,1,2" is a title, or a labelled row of missing values. */
static bool title_may_be_data(const Survey *s) {
  return s->heading.extent == 1 && s->heading.cells == s->top.cells &&
         s->heading.line + 1 == s->top.line && holds_labels(&s->first_column);
}

static CuStatus decide_header(Table *t) {
  Survey *s = &t->survey;
  Verdict verdict = top_row_is_header(t);
  int64_t line = verdict == AMBIGUOUS ? s->top.line : s->heading.line;
  if (verdict == AMBIGUOUS || (!t->options.header && title_may_be_data(s)))
    return input_error_at(t->in, line,
                          "this row is ambiguous: it may be a header or data; " OPTION_HINT(
                              "header", "%" PRId64 " or none"),
                          line);
  if (verdict == NO)
    return CUMATRIX_OK;
  t->options.header = s->top.line;
  TRY(rewind_table(t));
  return survey_table(t->in, &t->options, s);
}

/* As in one column of 1,5 and 2,25 that has a name, or of 1,05 and 2,25. */
static bool comma_may_be_decimal(const Table *t) {
  const Survey *s = &t->survey;
  return t->options.separator == ',' && s->width == 2 &&
         (s->heading.cells == 1 || (s->has_leading_zero && !is_header(&s->heading))) &&
         !s->has_fraction && !s->first_column.has[CELL_WORD];
}

/* pandas and R leave the labels' cell of the header empty, or leave it out. */
static Verdict first_column_is_labels(const Table *t) {
  const Survey *s = &t->survey;
  const Row *heading = &s->heading;
  const FirstColumn *column = &s->first_column;
  if (s->width < 2)
    return NO;
  bool header_spans_it = is_header(heading) && heading->cells >= s->extent;
  if (header_spans_it && !(heading->filled & column_bit(0))) {
    bool others_are_named = (s->filled & ~heading->filled) <= column_bit(0);
    return others_are_named && (column->has[CELL_WORD] || !column->not_indices) ? YES : AMBIGUOUS;
  }
  if (holds_labels(column) && !column->not_indices) /* integers in quotes */
    return header_spans_it ? NO : heading->cells == s->width - 1 ? YES : AMBIGUOUS;
  if (holds_labels(column) && (column->rows > 1 || heading->cells > 0))
    return YES;
  bool lacks_one_name = heading->cells == s->width - 1 && !comma_may_be_decimal(t);
  if (lacks_one_name && is_header(heading) && t->options.separator == '\t' && !column->not_indices)
    return YES;
  bool may_be_index =
      is_row_index(column) || (is_header(heading) && !column->not_indices && s->has_fraction);
  return lacks_one_name && may_be_index ? AMBIGUOUS : NO;
}

static CuStatus decide_labels(Table *t) {
  const Survey *s = &t->survey;
  const CuTextOptions *given = &t->options;
  if (!given->decimal && !given->labels && comma_may_be_decimal(t))
    return input_error_at(t->in, s->top.line,
                          "the comma is ambiguous: it may be decimal, "
                          "or separate two columns; " OPTION_HINT("decimal", "comma or point"));
  Verdict verdict = given->labels ? NO : first_column_is_labels(t);
  if (verdict == AMBIGUOUS)
    return input_error_at(t->in, s->top.line,
                          "the first column is ambiguous: it has no name, so it may be row labels "
                          "or data; " OPTION_HINT("labels", "COLUMNS or none"));
  t->labels = larger(given->labels, verdict == YES);
  return CUMATRIX_OK;
}

/* Separators after the last name and the last value just end the rows, if a header shows so. */
static CuStatus decide_columns(Table *t) {
  const Survey *s = &t->survey;
  const Row *heading = &s->heading;
  int shift = t->labels > 0 && heading->cells == s->width - 1;
  int64_t named = is_header(heading) || shift ? heading->extent + shift : 0;
  if (is_header(heading) && !t->options.header && t->options.separator != ' ' &&
      (named > s->width || heading->cells + shift < s->extent))
    return input_error_at(t->in, heading->line,
                          "this header has %" PRId64 " cells, but the rows have %" PRId64
                          "; if it is a title, " OPTION_HINT("header", "%" PRId64),
                          heading->cells, s->width, heading->line);
  CuEmpty choice = t->options.empty;
  t->columns =
      choice == CUMATRIX_EMPTY_NAN ? s->width : larger(s->extent, smaller(named, s->width));
  if (t->labels >= t->columns)
    return input_error_at(t->in, s->top.line, "the file holds labels, but no numbers");
  ColumnSet used = s->filled | (named ? heading->filled << shift : 0);
  ColumnSet empty = (column_bit(t->columns) - 1) & ~(column_bit(t->labels) - 1) & ~used;
  if (!choice && (empty || (!named && t->columns < s->width)))
    return input_error_at(t->in, s->top.line,
                          "column %" PRId64
                          " is ambiguous: with no name and no values, it may be spacing "
                          "or a column of NaN; " OPTION_HINT("empty", "skip or nan"),
                          (empty ? __builtin_ctzll(empty) : t->columns) + 1);
  t->skipped = choice == CUMATRIX_EMPTY_SKIP ? empty : 0;
  return CUMATRIX_OK;
}

/* In a table of one column, a blank line is all that is left of an empty cell. */
static CuStatus check_rows(const Table *t) {
  const Survey *s = &t->survey;
  if (s->width == 1 && s->error_line)
    return input_error_at(t->in, s->error_line,
                          "this may be a spreadsheet's error or a comment; "
                          "clear the cell, or put a space after #");
  int64_t line = s->width == 1 && s->blank_line ? s->blank_line : s->empty_row;
  if (line && !t->options.empty)
    return input_error_at(
        t->in, line,
        "this empty row is ambiguous: it may be spacing or a row of NaN; " OPTION_HINT(
            "empty", "skip or nan"));
  return CUMATRIX_OK;
}

/* 1.234 is taken for a thousand only where semicolons hint at a locale with decimal commas. */
static CuStatus decide_mark(Table *t) {
  const Marks *marks = &t->survey.marks;
  char given = t->options.decimal;
  t->mark = given ? (given == ',' ? DECIMAL_COMMA : DECIMAL_POINT) : marks->proven;
  if (t->mark)
    return CUMATRIX_OK;
  t->mark = DECIMAL_POINT;
  int64_t line = marks->comma_line             ? marks->comma_line
                 : t->options.separator == ';' ? marks->point_line
                                               : 0;
  if (!line)
    return CUMATRIX_OK;
  return input_error_at(
      t->in, line,
      "a number such as 1%c234 is ambiguous: the mark may be decimal, or separate "
      "thousands; " OPTION_HINT("decimal", "comma or point"),
      marks->comma_line ? ',' : '.');
}

static const char *advice_on(const Table *t, int64_t line, int64_t column) {
  const FirstColumn *first = &t->survey.first_column;
  if (column == 0 && t->columns > 1 && !first->has[CELL_NUMBER])
    return "; if the column holds row labels, " OPTION_HINT("labels", "1");
  if (t->survey.top.body[CELL_WORD] > 0 && t->survey.second.body[CELL_WORD] > 0)
    return "; a matrix has no columns of text, so save the table without them";
  if (line == t->survey.top.line)
    return "; if this row is a heading, " OPTION_HINT("header", "LINES");
  return "; write plain numbers, such as -1.5, and nothing or NA for a missing value";
}

/* Stores NaN from `*column` up to `end`. */
static CuStatus pad_row(const Table *t, int64_t *column, int64_t end, Values *values) {
  for (; *column < end; ++*column)
    if (!(t->skipped & column_bit(*column)))
      TRY(store_missing(values));
  return CUMATRIX_OK;
}

/* Empty cells are stored only once the row is known to count. */
static CuStatus convert_row(const Table *t, Values *values, int64_t *rows) {
  int64_t line = t->in->line, column = t->labels;
  bool is_data = line >= t->survey.first_line, counts = false;
  Splitter splitter = {.in = t->in, .separator = t->options.separator};
  for (Cell cell; split_cell(&splitter, &cell);) {
    if (!is_data || cell.kind == CELL_EMPTY)
      continue;
    counts = true;
    if (splitter.cells <= t->labels)
      continue;
    TRY(pad_row(t, &column, splitter.cells - 1, values));
    TRY(cell_store(&cell, t->mark, advice_on(t, line, column++), values));
  }
  counts |= is_data && t->options.empty == CUMATRIX_EMPTY_NAN && splitter.comment == NO_COMMENT &&
            (splitter.cells > 0 || t->survey.width == 1);
  if (!counts)
    return CUMATRIX_OK;
  ++*rows;
  int64_t next_line = t->in->line;
  t->in->line = line; /* for the message */
  TRY(pad_row(t, &column, t->columns, values));
  t->in->line = next_line;
  return CUMATRIX_OK;
}

/* `values->in` must be able to seek. */
static CuStatus read_table(const CuTextOptions *options, Values *values, Layout *layout) {
  Input *in = values->in;
  char named_separator = take_separator_line(in);
  Table t = {.in = in, .start = input_offset(in), .start_line = in->line, .options = *options};
  if (!options->separator)
    t.options.separator = named_separator;
  if (!t.options.separator)
    TRY(choose_separator(&t));
  TRY(survey_table(in, &t.options, &t.survey));
  TRY(decide_header(&t));
  TRY(decide_labels(&t));
  TRY(decide_columns(&t));
  TRY(check_rows(&t));
  TRY(decide_mark(&t));
  int64_t end = input_offset(in);
  TRY(rewind_table(&t));
  layout->cols = t.columns - t.labels - __builtin_popcountll(t.skipped);
  while (in->line <= t.survey.last_line && input_peek(in) != END_OF_INPUT)
    TRY(convert_row(&t, values, &layout->rows));
  TRY(input_status(in));
  return input_seek(in, end);
}

CuStatus text_read_table(const CuTextOptions *options, Values *values, Layout *layout) {
  Input *in = values->in;
  if (input_fill(in, 1) && memchr(in->cursor, '\0', (size_t)(in->end - in->cursor)))
    return input_error(in, "the file is not text, Kaldi binary or .npy");
  if (in->size != UNKNOWN)
    return read_table(options, values, layout);
  /* A table is read more than once, so one from a pipe is copied first. */
  __attribute__((cleanup(spool_free))) Spool text = {.may_spill = values->spool->may_spill};
  int64_t line = in->line;
  while (input_fill(in, 1))
    TRY(spool_append(&text, in, in->end - in->cursor));
  TRY(input_status(in));
  Input copy;
  TRY(spool_replay(&text, in->name, &copy));
  copy.line = line;
  return read_table(options, &(Values){&copy, values->spool, values->type, false}, layout);
}
