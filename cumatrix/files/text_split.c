#include "cumatrix/files/text_split.h"
#include <string.h>

static bool is_lower(int byte) {
  return byte >= 'a' && byte <= 'z';
}

static bool is_upper(int byte) {
  return (byte >= 'A' && byte <= 'Z') || byte >= 0x80; /* or any letter of another script */
}

static bool is_separator(int byte) {
  return byte == ',' || byte == ';' || byte == '\t' || byte == '|';
}

/* A spreadsheet's errors start with # in every language. Most end in ! or ?, or hold a slash, as
   #DIV/0! and #N/A do. The rest are one word in capitals, or #### for a column too narrow. */
Comment comment_ahead(Input *in, int64_t ahead) {
  enum { LONGEST_ERROR = 64 };
  if (input_peek_at(in, ahead) != '#') /* a Markdown code fence counts as a comment */
    return input_sees_at(in, ahead, "```") ? COMMENT : NO_COMMENT;
  int first = input_peek_at(in, ahead + 1), last = '#', byte;
  bool capitals = true, several_words = false, has_number = false;
  for (int64_t at = ahead + 1;
       !ends_line_or_input(byte = input_peek_at(in, at)) && !is_separator(byte); at++) {
    if (at > ahead + LONGEST_ERROR)
      return COMMENT;
    several_words |= last == ' ' && (is_lower(byte) || is_upper(byte));
    has_number |= last == ' ' && !is_space(byte) && !is_upper(byte);
    capitals &= !is_lower(byte);
    bool marks_error = byte == '!' || byte == '?' || (byte == '/' && capitals && !several_words);
    if (is_upper(first) && marks_error && (capitals || !several_words))
      return NO_COMMENT;
    last = byte;
  }
  if (first == '#' && last == '#')
    return is_separator(byte) ? NO_COMMENT : COMMENT_OR_ERROR;
  if (!is_upper(first) || !capitals || (several_words && !is_separator(byte)))
    return COMMENT;
  return ends_line_or_input(byte) && !has_number ? COMMENT_OR_ERROR : NO_COMMENT;
}

static bool is_blank(const Splitter *s, int byte) {
  return is_space(byte) && !is_line_end(byte) && (byte != '\t' || s->separator != '\t');
}

/* After a separator, only "# " starts a comment. */
static void skip_comment(Splitter *s, bool after_separator) {
  Comment comment = comment_ahead(s->in, 0);
  if (comment == NO_COMMENT || (comment == COMMENT_OR_ERROR && s->cells > 0) ||
      (after_separator && !is_space(input_peek_at(s->in, 1))))
    return;
  s->comment = comment;
  input_skip_to_line_end(s->in);
}

static bool at_cell_end(const Splitter *s) {
  int byte = input_peek(s->in);
  return ends_line_or_input(byte) || byte == s->separator ||
         (s->separator == ' ' && is_blank(s, byte));
}

static void take_quoted(Splitter *s, Cell *cell) {
  Input *in = s->in;
  bool spans_lines = false;
  for (int byte; (byte = input_peek(in)) != END_OF_INPUT; cell_append(cell, byte)) {
    spans_lines |= is_line_end(byte);
    if (is_line_end(byte))
      input_take_line_end(in);
    else
      in->cursor++;
    if (byte == '"' && !input_take(in, "\"")) {
      s->open_quote |= spans_lines && !at_cell_end(s);
      return;
    }
  }
  s->open_quote = true;
}

/* "5 # note" ends in a comment, but the label "Sample #5" does not. */
static bool is_number_then_space(const Cell *cell) {
  if (cell->length == 0 || cell->length > LONGEST_WORD || !is_space(cell->text[cell->length - 1]))
    return false;
  Cell so_far = *cell;
  cell_classify(&so_far, false);
  return so_far.kind == CELL_NUMBER || so_far.kind == CELL_MISSING;
}

static void take_unquoted(Splitter *s, Cell *cell) {
  Input *in = s->in;
  while (!at_cell_end(s)) {
    if (*in->cursor == '#' && comment_ahead(in, 0) == COMMENT && is_number_then_space(cell))
      input_skip_to_line_end(in);
    else if (*in->cursor == ';' && s->separator == ' ' && ends_line_or_input(input_peek_at(in, 1)))
      in->cursor++; /* as MATLAB ends a row */
    else
      cell_append(cell, *in->cursor++);
  }
}

bool split_cell(Splitter *s, Cell *cell) {
  Input *in = s->in;
  if (s->cells == 0)
    input_take(in, BYTE_ORDER_MARK); /* of a file that was joined on */
  while (is_blank(s, input_peek(in)))
    in->cursor++;
  skip_comment(s, s->after_separator && s->separator != '\t');
  if (ends_line_or_input(input_peek(in)) && !s->after_separator) {
    if (input_sees(in, "\r\r\n")) /* Python's csv module writes this on Windows */
      in->cursor++;
    input_take_line_end(in);
    return false;
  }
  cell->length = 0;
  cell->quoted = input_take(in, "\"");
  if (cell->quoted)
    take_quoted(s, cell);
  take_unquoted(s, cell);
  cell_classify(cell, s->separator == ',');
  s->after_separator = s->separator != ' ' && input_peek(in) == s->separator;
  in->cursor += s->after_separator;
  if (s->cells++ == 0 && cell->kind == CELL_EMPTY && cell->quoted &&
      ends_line_or_input(input_peek(in)) && !s->after_separator)
    cell->kind = CELL_MISSING; /* pandas' NaN in a table of one column */
  return true;
}
