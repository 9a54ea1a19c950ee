/* Runs a check in a forked child, where a crash, an exit or a hang fails only that check. */
#ifndef CUMATRIX_TESTS_BASE_CHILD_H
#define CUMATRIX_TESTS_BASE_CHILD_H

#include "tests/support/harness.h"
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static inline bool holds_in_child(bool (*check)(void)) {
  enum { SECONDS_TO_CALL_IT_HUNG = 120 };
  int status;
  pid_t child = fork();
  if (child == 0) {
    alarm(SECONDS_TO_CALL_IT_HUNG);
    _exit(!check());
  }
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* A cmocka case from such a check. */
#define IN_CHILD(check)                                                                            \
  { #check, run_in_child, NULL, NULL, (void *)(check) }

static inline void run_in_child(void **check) {
  assert_true(holds_in_child((bool (*)(void)) * check));
}

/* The number on a line of /proc/self/status, by a format such as "Threads: %ld". */
static inline long process_status(const char *format) {
  char line[256];
  long value = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && sscanf(line, format, &value) != 1)
    continue;
  (void)fclose(status);
  return value;
}

/* As ulimit -v, with that much room left; or with no limit, if `mebibytes` is negative. */
static inline bool leave_room(long mebibytes) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = mebibytes < 0
                       ? limit.rlim_max
                       : (rlim_t)(process_status("VmSize: %ld") + mebibytes * 1024) * 1024;
  return setrlimit(RLIMIT_AS, &limit) == 0;
}

#endif
