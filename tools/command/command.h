/* What the subcommands share. */
#ifndef CUMATRIX_TOOLS_COMMAND_H
#define CUMATRIX_TOOLS_COMMAND_H

#include <cumatrix/cumatrix.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <strings.h>

enum { EXIT_USAGE = 2 };

/* argv[0] is the subcommand's name. */
void run_rand(int argc, char **argv);
void run_stats(int argc, char **argv);
void run_copy(int argc, char **argv);
void run_info(int argc, char **argv);

/* Prints a message and exits. EXIT_USAGE, for a wrong command line, also points to --help. */
noreturn void exit_with(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define fail(...) exit_with(EXIT_FAILURE, __VA_ARGS__)
#define misuse(...) exit_with(EXIT_USAGE, __VA_ARGS__)

/* Fails with the library's message unless the status is CUMATRIX_OK. */
void check(CuStatus status);

/* A line of progress on standard error, if that is a terminal and the job is long. It counts
   elements; `total` is 0 if it is not known. */
void progress_start(int64_t total);
void progress_add(int64_t elements);
void progress_clear(void);

static inline bool has_ending(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ending) == 0;
}

static inline int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

#endif
