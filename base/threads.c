#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr1
#include "base/threads.h"
#include "base/call.h"
#include "base/integers.h"
#include <cumatrix/device.h>
#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

static atomic_int thread_limit;
static bool is_forked_child;

/* OpenMP's workers do not survive a fork, and libgomp would wait for them for ever. */
static void note_fork(void) {
  is_forked_child = true;
}

static bool openmp_was_loaded_earlier(void) {
  Dl_info unused;
  struct link_map *ours, *openmp;
  if (!dladdr1(&thread_limit, &unused, (void **)&ours, RTLD_DL_LINKMAP) ||
      !dladdr1((void *)omp_get_max_threads, &unused, (void **)&openmp, RTLD_DL_LINKMAP))
    return true;
  while (openmp && openmp != ours) /* the list is in the order of loading */
    openmp = openmp->l_next;
  return openmp == ours;
}

/* See proc(5): the flags are the seventh field after the name, which ends at the last bracket. */
static bool was_forked_without_exec(void) {
  enum { PF_FORKNOEXEC = 0x40 };
  char line[256] = "";
  unsigned flags = 0;
  FILE *stat = fopen("/proc/self/stat", "re");
  if (!stat)
    return false;
  (void)!fread(line, 1, sizeof line - 1, stat);
  (void)fclose(stat);
  const char *name_end = strrchr(line, ')');
  // NOLINTNEXTLINE(cert-err34-c): the kernel writes a number in range
  return name_end && sscanf(name_end, ") %*s %*s %*s %*s %*s %*s %u", &flags) == 1 &&
         (flags & PF_FORKNOEXEC);
}

/* The fork may also have come before this library was loaded. */
__attribute__((constructor)) static void watch_for_forks(void) {
  is_forked_child = openmp_was_loaded_earlier() && was_forked_without_exec();
  pthread_atfork(NULL, NULL, note_fork);
}

CuStatus cu_cpu_set_threads(int threads) {
  PUBLIC_CALL();
  REQUIRE(threads >= 0 && threads <= MAX_THREADS, "threads is %d; it must be from 0 to %d", threads,
          MAX_THREADS);
  thread_limit = threads;
  return CUMATRIX_OK;
}

int cu_cpu_threads(void) {
  if (is_forked_child || omp_in_parallel())
    return 1;
  int limit = thread_limit;
  return limit ? limit : omp_get_max_threads();
}

static int64_t range_start(int64_t count, int64_t ranges, int64_t range) {
  return count / ranges * range + smaller(range, count % ranges);
}

static void *wait_for_release(void *mutex) {
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
  return NULL;
}

/* OpenMP ends the process if the system refuses it a thread, as under ulimit -v or -u. It keeps a
   caller's workers, so one probe serves all of that caller's later teams. */
__attribute__((noinline)) static bool can_start_team(int team) {
  static _Thread_local int largest_tried;
  if (team <= largest_tried)
    return true;
  pthread_t workers[MAX_THREADS];
  pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
  int wanted = (int)smaller(team - 1, MAX_THREADS), started = 0;
  pthread_mutex_lock(&held);
  while (started < wanted && pthread_create(&workers[started], NULL, wait_for_release, &held) == 0)
    started++;
  pthread_mutex_unlock(&held);
  for (int i = 0; i < started; i++)
    pthread_join(workers[i], NULL);
  if (started == wanted)
    largest_tried = team;
  return started == wanted;
}

/* An empty OpenMP region takes about 4 us on 16 threads. A pool of our own could start sooner, but
   its spinning threads would compete with the caller's OpenMP threads for the cores. */
void parallel_for(int64_t count, int64_t grain, RangeTask *task, const void *context) {
  int team = count / 2 < grain ? 1 : cu_cpu_threads();
  if (team == 1 || !can_start_team(team)) {
    task(context, 0, count);
    return;
  }
  /* Always start the whole team: libgomp would end the idle workers of a smaller one, and create
     them again later. With every thread awake, an eighth of a grain is enough work for each. */
#pragma omp parallel num_threads(team)
  {
    int64_t ranges = smaller(omp_get_num_threads(), count / larger(grain / 8, 1));
    int64_t range = omp_get_thread_num();
    if (range < ranges) {
      FloatMode callers = float_mode_enter();
      task(context, range_start(count, ranges, range), range_start(count, ranges, range + 1));
      float_mode_leave(callers);
    }
  }
}
