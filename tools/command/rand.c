/* cumatrix rand */
#include "command.h"
#include "distributions.h"
#include "sink.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char usage[] =
    "Usage: cumatrix rand DIST [PARAMETER...] [OPTION...]\n"
    "Writes random numbers. One seed gives the same values as in C and Python, on any device.\n"
    "\n"
    "  --rows N, --cols N the size of a matrix; each is 1 by default\n"
    "  --dim N            the size of a vector, instead\n"
    "  --seed N           0 by default\n"
    "  --stream N         one of the seed's independent sequences; 0 by default\n"
    "  --skip N           start that many elements into the sequence\n"
    "  --type TYPE        float, double or int32; by default float, or int32 for whole numbers\n"
    "  -o, --output FILE  standard output by default\n" FORMAT_HELP
    "  --key KEY          the key in an archive; DIST by default\n" DEVICE_HELP
    "                     by default $CUMATRIX_GPU or cpu\n"
    "\n"
    "A LIST is numbers with commas between them, or a file.\n"
    "A TABLE is a LIST, or a file with one row for each draw.\n"
    "dirichlet draws a row at a time. permutation shuffles 0 to n - 1 over the whole output.\n"
    "bits writes raw 32-bit words, and with no size goes on for ever.\n" TEXT_HELP "\n"
    "Distributions, with their parameters and defaults:\n";

enum { HOST_BLOCK = 1 << 18, GPU_BLOCK = 1 << 22 };

typedef struct Job {
  const Distribution *distribution;
  Value values[MAX_PARAMETERS];
  CuRand rng;
  CuEntry entry;
  const char *path;
  CuFormat format;
  int64_t table_rows; /* more than 1 if a table sets the number of draws */
  bool endless;
} Job;

static void print_usage(void) {
  static const char *const kinds[] = {
      [REAL] = "X", [INTEGER] = "N", [LIST] = "LIST", [TABLE] = "TABLE"};
  fputs(usage, stdout);
  for (const Distribution *d = distributions; d->name; d++) {
    printf("  %-*s", d->parameters->name ? 18 : 0, d->name);
    for (const Parameter *p = d->parameters; p->name; p++)
      printf(p->otherwise ? " [--%s %s]" : " --%s %s", p->name,
             p->otherwise ? p->otherwise : kinds[p->kind]);
    putchar('\n');
  }
}

static const Distribution *find_distribution(char *name) {
  for (char *underscore; (underscore = strchr(name, '_'));)
    *underscore = '-';
  for (const Distribution *d = distributions; d->name; d++)
    if (strcmp(d->name, strcmp(name, "normal") == 0 ? "gaussian" : name) == 0)
      return d;
  misuse("there is no distribution \"%s\"", name);
}

static bool has_parameter(const Distribution *distribution, const char *name) {
  const Parameter *p = distribution->parameters;
  while (p->name && strcmp(p->name, name) != 0)
    p++;
  return p->name;
}

/* The library would answer such a row of log-weights with -1. */
static void check_each_row(const char *name, const CuMatrix *table) {
  CuVector greatest;
  CuMoments range;
  check(cu_vector_init(&greatest, table->rows, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED));
  check(cu_max_per_row(&greatest, NULL, table));
  check(cu_moments(&greatest, &range));
  cu_vector_free(&greatest);
  if (!isfinite(range.min) || !isfinite(range.max))
    misuse("--%s holds NaN or infinity, or a row with nothing finite", name);
}

static void take_table(Job *job, const Parameter *parameter, CuMatrix given, Value *value) {
  if (parameter->kind == LIST && given.rows > 1)
    misuse("--%s has %" PRId64 " rows; it must be one row or one column", parameter->name,
           given.rows);
  check_each_row(parameter->name, &given);
  job->table_rows = given.rows;
  value->table = given;
  if (parameter->kind == TABLE && given.rows == 1) { /* repeated, so that a call makes many draws */
    check(cu_matrix_init(&value->table, HOST_BLOCK / given.cols + 1, given.cols, given.type,
                         CUMATRIX_UNDEFINED));
    check(cu_copy_rows_from_vec(&value->table, &given));
    cu_matrix_free(&given);
  }
  value->list = cu_matrix_row(&value->table, 0);
  value->origin = job->rng.position;
}

static void read_parameters(Job *job, const Arguments *arguments) {
  for (const Distribution *other = distributions; other->name; other++)
    for (const Parameter *p = other->parameters; p->name; p++)
      if (option_text(arguments, p->name) && !has_parameter(job->distribution, p->name))
        misuse("%s has no parameter --%s", job->distribution->name, p->name);
  Value *value = job->values;
  for (const Parameter *p = job->distribution->parameters; p->name; p++, value++) {
    const char *given = option_text(arguments, p->name), *text = given ? given : p->otherwise;
    if (!text)
      misuse("%s needs --%s", job->distribution->name, p->name);
    if (p->kind == REAL)
      value->real = parse_real(p->name, text);
    else if (p->kind == INTEGER)
      value->integer = parse_integer(p->name, text);
    else
      take_table(job, p, parse_table(arguments, p->name, text), value);
  }
}

/* Test batteries want the bare words, whatever the file is called, unless its ending is telling. */
static bool bits_are_raw(const char *path, CuFormat named) {
  const char *ending = path + strlen(path) - least((int64_t)strlen(path), (int64_t)strlen(".mat"));
  bool kaldis = strcasecmp(ending, ".mat") == 0 || strcasecmp(ending, ".vec") == 0;
  return strcmp(path, "-") == 0 || named == CUMATRIX_BY_NAME ||
         (named == CUMATRIX_KALDI_BINARY && !kaldis);
}

static void read_output(Job *job, const Arguments *arguments) {
  const char *path = option_text(arguments, "output"), *key = option_text(arguments, "key");
  job->path = path ? path : "-";
  job->format = choose_format(arguments, job->path);
  job->entry.key = key ? key : job->distribution->name;
  if (key)
    job->format = as_archive(job->format);
  else if (strcmp(job->distribution->name, "bits") == 0 && !option_text(arguments, "format") &&
           bits_are_raw(job->path, job->format))
    job->format = CUMATRIX_RAW;
}

static void read_size(Job *job, const Arguments *arguments) {
  CuEntry *entry = &job->entry;
  bool is_matrix = option_text(arguments, "rows") || option_text(arguments, "cols");
  entry->is_vector = option_text(arguments, "dim");
  if (is_matrix && entry->is_vector)
    misuse("give --dim for a vector or --rows and --cols for a matrix, not both");
  int64_t width = job->distribution->unit == A_ROW ? job->values[0].list.dim : 1;
  entry->rows = (int64_t)option_unsigned(
      arguments, "rows", is_matrix || entry->is_vector ? 1 : (uint64_t)job->table_rows, INT64_MAX);
  entry->cols =
      (int64_t)option_unsigned(arguments, is_matrix ? "cols" : "dim", (uint64_t)width, INT64_MAX);
  if (entry->cols > 0 && entry->rows > INT64_MAX / entry->cols)
    misuse("%" PRId64 " x %" PRId64 " is more than 2^63 elements", entry->rows, entry->cols);
  if (job->distribution->unit == A_ROW && entry->cols != width)
    misuse("a row has %" PRId64 " elements, but --%s has %" PRId64, entry->cols,
           job->distribution->parameters->name, width);
  if (job->table_rows > 1 && entry->rows * entry->cols != job->table_rows)
    misuse("--%s has a row for each of %" PRId64 " draws; leave out the size",
           job->distribution->parameters->name, job->table_rows);
  job->endless = !is_matrix && !entry->is_vector && strcmp(job->distribution->name, "bits") == 0;
  if (job->endless && (job->format != CUMATRIX_RAW || strcmp(job->path, "-") != 0))
    misuse("give a size, such as --dim 1000; only raw words on standard output are endless");
  if (job->endless)
    entry->rows = INT64_MAX;
}

/* Draws once from a copy of the generator, to hear any complaint before the output is touched. */
static CuStatus try_type(const Job *job, CuType type) {
  CuRand rng = job->rng;
  CuMatrix sample;
  check(cu_matrix_init(&sample, 1, job->distribution->unit == A_ROW ? job->entry.cols : 1, type,
                       CUMATRIX_UNDEFINED));
  CuStatus status = job->distribution->fill(&rng, &sample, job->values);
  cu_matrix_free(&sample);
  return status;
}

static CuType choose_type(const Job *job, int asked) {
  CuType type = asked == CUMATRIX_AS_STORED ? job->distribution->type : (CuType)asked;
  if (asked == CUMATRIX_AS_STORED && type == CUMATRIX_INT32 && try_type(job, type) != CUMATRIX_OK)
    type = CUMATRIX_DOUBLE;
  CuStatus status = try_type(job, type);
  const char *of_type = status == CUMATRIX_OK ? NULL : strstr(cu_last_error(), ": x is ");
  if (of_type)
    misuse("--type is %s", of_type + strlen(": x is "));
  check(status);
  return type;
}

/* Two fills equal one joined fill, so the size of a block never shows in the output. */
static void write_in_blocks(Job *job) {
  const CuEntry *entry = &job->entry;
  int device;
  check(cu_device_selected(&device));
  int64_t total = entry->rows * entry->cols,
          room = device == CUMATRIX_HOST ? HOST_BLOCK : GPU_BLOCK;
  Unit unit = job->distribution->unit;
  int64_t width = unit == AN_ELEMENT || total == 0 ? 1 : entry->cols, units = total / width;
  int64_t step = unit == THE_WHOLE ? units : least(units, (room - 1) / width + 1);
  CuMatrix buffer;
  check(cu_matrix_init(&buffer, step, width, entry->type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED));
  sink_open(job->path, job->format, job->endless ? 0 : total);
  sink_begin(entry);
  for (int64_t left = units; left > 0; left -= step) {
    CuMatrix block = cu_matrix_range(&buffer, 0, least(step, left), 0, width);
    check(job->distribution->fill(&job->rng, &block, job->values));
    sink_write(&block);
  }
  sink_commit();
  cu_matrix_free(&buffer);
}

void run_rand(int argc, char **argv) {
  Arguments arguments = {.names = {"rows", "cols", "dim", "seed", "stream", "skip", "type",
                                   "output", "format", "key", "device"}};
  for (const Distribution *d = distributions; d->name; d++)
    for (const Parameter *p = d->parameters; p->name; p++)
      allow_option(&arguments, p->name);
  allow_text_options(&arguments);
  parse_arguments(&arguments, argc, argv);
  if (arguments.help) {
    print_usage();
    return;
  }
  require_operands(&arguments, 1, "a distribution, such as gaussian");
  Job job = {.distribution = find_distribution(arguments.operands[0]), .table_rows = 1};
  job.rng = cu_rand_stream(option_unsigned(&arguments, "seed", 0, UINT64_MAX),
                           (uint32_t)option_unsigned(&arguments, "stream", 0, UINT32_MAX));
  cu_rand_skip(&job.rng, option_unsigned(&arguments, "skip", 0, UINT64_MAX));
  select_device(&arguments, "no"); /* the host fills faster than a file takes the bytes */
  read_parameters(&job, &arguments);
  read_output(&job, &arguments);
  read_size(&job, &arguments);
  job.entry.type = choose_type(&job, option_type(&arguments));
  write_in_blocks(&job);
  for (int i = 0; i < MAX_PARAMETERS; i++)
    cu_matrix_free(&job.values[i].table);
}
