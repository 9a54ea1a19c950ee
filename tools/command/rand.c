/* cumatrix rand */
#include "command.h"
#include "sampler.h"
#include "sink.h"
#include <inttypes.h>

static const char usage[] =
    "Usage: cumatrix rand DIST [PARAMETER...] [OPTION...]\n"
    "Writes random numbers. One seed gives the same values as in C and Python, on any device.\n"
    "\n"
    "  --rows N, --cols N the size of a matrix; each is 1 by default\n"
    "  --dim N            the size of a vector, instead\n"
    "  --seed N           0 by default\n"
    "  --stream N         one of the seed's independent sequences; 0 by default\n"
    "  --engine NAME      philox by default, or xoshiro\n"
    "  --skip N           start that many elements into the sequence\n"
    "  --type TYPE        float, double or int32; by default float, or int32 for integers\n"
    "                     that are sure to fit it, or double for the others;\n"
    "                     also float16, int64 or uint8 in .npy and .raw, and bfloat16 in .raw\n"
    "  -o, --output FILE  standard output by default\n" FORMAT_HELP
    "  --key KEY          the key in an archive; DIST by default\n" DEVICE_HELP
    "                     by default $CUMATRIX_GPU or cpu\n"
    "\n"
    "A LIST is numbers with commas between them, or a file.\n"
    "A TABLE is a LIST, or a file with one row for each draw.\n"
    "permutation shuffles 0 to n - 1 over the whole output. dirichlet draws a row at a time.\n"
    "So do multinomial, multivariate-hypergeometric, and permuted, which shuffles its LIST.\n"
    "sample and weighted-sample draw indices that are distinct over the whole output.\n"
    "sobol and sobol-gaussian write a Sobol point in each row, and --skip counts points.\n"
    "bits writes raw 32-bit words, and with no size goes on for ever.\n" TEXT_HELP "\n"
    "Distributions, with their parameters and defaults:\n";

enum { HOST_BLOCK = 1 << 18, GPU_BLOCK = 1 << 22 };

typedef struct Job {
  Sampler sampler;
  CuRand rng;
  CuEntry entry;
  const char *path;
  CuFormat format;
  bool endless;
} Job;

/* Test batteries want the bare words, unless the file's ending names a format. */
static bool bits_are_raw(const char *path, CuFormat named) {
  return strcmp(path, "-") == 0 || named == CUMATRIX_BY_NAME ||
         (named == CUMATRIX_KALDI_BINARY && !has_ending(path, ".mat") && !has_ending(path, ".vec"));
}

static CuRand read_generator(const Arguments *arguments) {
  static const Keyword engines[] = {{"philox", false}, {"xoshiro", true}, {0}};
  const uint64_t seed = option_unsigned(arguments, "seed", 0, UINT64_MAX);
  const uint32_t stream = (uint32_t)option_unsigned(arguments, "stream", 0, UINT32_MAX);
  const bool xoshiro = option_choice(arguments, "engine", engines, false, "philox or xoshiro");
  CuRand rng = xoshiro ? cu_rand_xoshiro(seed, stream) : cu_rand_stream(seed, stream);
  cu_rand_skip(&rng, option_unsigned(arguments, "skip", 0, UINT64_MAX));
  return rng;
}

static void read_output(Job *job, const Arguments *arguments) {
  const char *path = option_text(arguments, "output"), *key = option_text(arguments, "key");
  job->path = path ? path : "-";
  job->format = choose_format(arguments, job->path);
  job->entry.key = key ? key : job->sampler.name;
  if (key)
    job->format = as_archive(job->format);
  else if (strcmp(job->sampler.name, "bits") == 0 && !option_text(arguments, "format") &&
           bits_are_raw(job->path, job->format))
    job->format = CUMATRIX_RAW;
}

static void read_size(Job *job, const Arguments *arguments) {
  CuEntry *entry = &job->entry;
  int64_t table_rows = job->sampler.list.rows > 1 ? job->sampler.list.rows : 1;
  bool is_matrix = option_text(arguments, "rows") || option_text(arguments, "cols");
  entry->is_vector = option_text(arguments, "dim");
  if (is_matrix && entry->is_vector)
    misuse("give --dim for a vector or --rows and --cols for a matrix, not both");
  int64_t width = job->sampler.unit == A_ROW ? job->sampler.list.cols : 1;
  entry->rows = (int64_t)option_unsigned(
      arguments, "rows", is_matrix || entry->is_vector ? 1 : (uint64_t)table_rows, INT64_MAX);
  entry->cols =
      (int64_t)option_unsigned(arguments, is_matrix ? "cols" : "dim", (uint64_t)width, INT64_MAX);
  if (entry->cols > 0 && entry->rows > INT64_MAX / entry->cols)
    misuse("%" PRId64 " x %" PRId64 " is more than 2^63 elements", entry->rows, entry->cols);
  if (job->sampler.unit == A_ROW && entry->cols != width)
    misuse("a row has %" PRId64 " elements, but --%s has %" PRId64, entry->cols,
           job->sampler.list_option, width);
  if (table_rows > 1 && entry->rows * entry->cols != table_rows)
    misuse("--%s has a row for each of %" PRId64 " draws; leave out the size",
           job->sampler.list_option, table_rows);
  if (job->sampler.unit == A_POINT)
    check_points(&job->sampler, job->rng, entry->rows, entry->cols);
  job->endless = !is_matrix && !entry->is_vector && strcmp(job->sampler.name, "bits") == 0;
  if (job->endless && (job->format != CUMATRIX_RAW || strcmp(job->path, "-") != 0))
    misuse("give a size, such as --dim 1000; only raw words on standard output are endless");
  if (job->endless)
    entry->rows = INT64_MAX;
}

/* Consecutive fills equal one long fill, so the size of a block never shows in the output. */
static void write_in_blocks(Job *job) {
  const CuEntry *entry = &job->entry;
  int device;
  check(cu_device_selected(&device));
  int64_t total = entry->rows * entry->cols,
          room = device == CUMATRIX_HOST ? HOST_BLOCK : GPU_BLOCK;
  Unit unit = job->sampler.unit;
  int64_t width = unit == AN_ELEMENT || total == 0 ? 1 : entry->cols, units = total / width;
  int64_t step = unit == THE_WHOLE ? units : least(units, (room - 1) / width + 1);
  CuMatrix buffer;
  check(cu_matrix_init(&buffer, step, width, entry->type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED));
  sink_open(job->path, job->format, job->endless ? 0 : total);
  sink_begin(entry);
  for (int64_t left = units; left > 0; left -= step) {
    CuMatrix block = cu_matrix_range(&buffer, 0, least(step, left), 0, width);
    check(job->sampler.fill(&job->sampler, &job->rng, &block));
    sink_write(&block);
  }
  sink_commit();
  cu_matrix_free(&buffer);
}

void run_rand(int argc, char **argv) {
  Arguments arguments = {.names = {"rows", "cols", "dim", "seed", "stream", "engine", "skip",
                                   "type", "output", "format", "key", "device", TEXT_OPTIONS}};
  allow_parameters(&arguments);
  if (!parse_arguments(&arguments, argc, argv, usage, 1, "a distribution, such as gaussian")) {
    print_samplers();
    return;
  }
  Job job = {0};
  job.rng = read_generator(&arguments);
  select_device(&arguments, "no"); /* the host fills faster than a file takes the bytes */
  job.sampler = open_sampler(&arguments);
  if (job.rng.xoshiro && job.sampler.unit == A_POINT)
    misuse("Sobol points take no engine");
  read_output(&job, &arguments);
  read_size(&job, &arguments);
  job.entry.type = choose_type(&job.sampler, option_type(&arguments));
  write_in_blocks(&job);
  close_sampler(&job.sampler);
}
