#define _GNU_SOURCE /* for memmem */
#include "speed-tests/options.h"
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USAGE_STATUS = 2 };

static const char HELP[] =
    "  -d, --device MODE    the GPU to run on after the CPU: optional (the default), yes, wait,\n"
    "                       no, or an index\n"
    "  -n, --iterations N   timed calls a line; by default, as many as fit a short time\n"
    "  -f, --filter WORDS   run only the lines that hold each of these words\n"
    "  -j, --json           print JSON\n"
    "  -h, --help           print this\n";

static int read_iterations(const char *program, const char *text) {
  char *end;
  long count = strtol(text, &end, 10);
  if (*end == '\0' && count >= 1 && count <= INT_MAX)
    return (int)count;
  fprintf(stderr, "%s: --iterations is \"%s\"; it must be a positive integer\n", program, text);
  exit(USAGE_STATUS);
}

Options read_options(int argc, char **argv, const char *summary) {
  static const struct option known[] = {
      {"device", required_argument, NULL, 'd'}, {"iterations", required_argument, NULL, 'n'},
      {"filter", required_argument, NULL, 'f'}, {"json", no_argument, NULL, 'j'},
      {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0}};
  const char *slash = strrchr(argv[0], '/');
  Options options = {.program = slash ? slash + 1 : argv[0], .filter = ""};
  for (int option; (option = getopt_long(argc, argv, "d:n:f:jh", known, NULL)) != -1;) {
    switch (option) {
    case 'd':
      options.device_mode = optarg;
      break;
    case 'n':
      options.iterations = read_iterations(options.program, optarg);
      break;
    case 'f':
      options.filter = optarg;
      break;
    case 'j':
      options.json = true;
      break;
    case 'h':
      printf("Usage: %s [OPTION]...\n%s\n\n%s", options.program, summary, HELP);
      exit(EXIT_SUCCESS);
    default:
      fprintf(stderr, "Try '%s --help'.\n", options.program);
      exit(USAGE_STATUS);
    }
  }
  if (optind < argc) {
    fprintf(stderr, "%s: \"%s\" is not an option; try --help\n", options.program, argv[optind]);
    exit(USAGE_STATUS);
  }
  return options;
}

bool is_selected(const Options *options, const char *label) {
  for (const char *word = options->filter; *(word += strspn(word, " "));) {
    size_t length = strcspn(word, " ");
    if (!memmem(label, strlen(label), word, length))
      return false;
    word += length;
  }
  return true;
}

void must(CuStatus status) {
  if (status == CUMATRIX_OK)
    return;
  fprintf(stderr, "%s\n", cu_last_error());
  exit(EXIT_FAILURE);
}
