#include "command.h"
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

static const struct {
  const char *name;
  void (*run)(int argc, char **argv);
} subcommands[] = {
    {"rand", run_rand}, {"stats", run_stats}, {"copy", run_copy}, {"info", run_info}, {NULL, NULL}};

static const char usage[] =
    "Usage: cumatrix COMMAND [ARGUMENT...]\n"
    "\n"
    "  rand DIST     write random numbers to a file or standard output\n"
    "  stats FILE    print count, mean, std-dev, min, max and a histogram\n"
    "  copy IN OUT   convert between Kaldi, NumPy and text files\n"
    "  info          show devices, instruction set and threads\n"
    "\n"
    "  -h, --help    show this, or after a command, that command's options\n"
    "  --version     show the version\n";

static const char *running;

void exit_with(int status, const char *format, ...) {
  progress_clear();
  va_list arguments;
  va_start(arguments, format);
  vwarnx(format, arguments);
  va_end(arguments);
  if (status == EXIT_USAGE)
    fprintf(stderr, "Try 'cumatrix %s%s--help'.\n", running ? running : "", running ? " " : "");
  exit(status);
}

void check(CuStatus status) {
  if (status == CUMATRIX_OK)
    return;
  /* The name of the C function means nothing to the command's user. */
  const char *message = cu_last_error(), *colon = strstr(message, ": ");
  fail("%s", colon && strncmp(message, "cu_", 3) == 0 ? colon + 2 : message);
}

static void run(int argc, char **argv) {
  char *asking_for_help[] = {argv[1], "--help", NULL};
  if (argc > 1 && strcmp(argv[0], "help") == 0) {
    argc = 2;
    argv = asking_for_help;
  }
  for (int i = 0; subcommands[i].name; i++) {
    if (strcmp(argv[0], subcommands[i].name) == 0) {
      running = argv[0];
      subcommands[i].run(argc, argv);
      return;
    }
  }
  if (strcmp(argv[0], "--version") == 0)
    printf("cumatrix %s\n", cu_version());
  else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
           strcmp(argv[0], "help") == 0)
    fputs(usage, stdout);
  else
    misuse("there is no command \"%s\"", argv[0]);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs(usage, stderr);
    return EXIT_USAGE;
  }
  /* A limit on file sizes gives a message; a closed pipe ends the program quietly. */
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGPIPE, SIG_DFL);
  run(argc - 1, argv + 1);
  progress_clear();
  if (fflush(stdout) != 0 || ferror(stdout))
    fail("cannot write standard output: %s", strerror(errno));
  return EXIT_SUCCESS;
}
