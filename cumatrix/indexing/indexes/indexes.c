#include "cumatrix/indexing/indexes/indexes.h"
#include "base/gpu.h"
#include "cumatrix/elementwise/map.h"
#include "cumatrix/storage.h"
#include <cumatrix/copy.h>

CuStatus check_dst_and_src(const CuMatrix *dst, const CuMatrix *src, bool sums) {
  TRY((sums ? check_real_matrix : check_movable_matrix)(dst, "dst"));
  TRY(check_matrix(src, "src"));
  TRY(check_same_device(dst, "dst", src, "src"));
  TRY(check_same_type(dst, "dst", src, "src"));
  REQUIRE(!views_overlap(dst, src),
          "src overlaps dst, and would be overwritten before it is read; copy it first");
  return CUMATRIX_OK;
}

CuStatus check_other_side(const CuMatrix *dst, const CuMatrix *src, bool rows_are_indexed) {
  REQUIRE(rows_are_indexed ? dst->cols == src->cols : dst->rows == src->rows,
          "dst is %" PRId64 " x %" PRId64 " but src is %" PRId64 " x %" PRId64
          "; they must have as many %s",
          dst->rows, dst->cols, src->rows, src->cols, rows_are_indexed ? "columns" : "rows");
  return CUMATRIX_OK;
}

CuStatus check_line(const CuMatrix *m, const char *name) {
  TRY(check_matrix(m, name));
  REQUIRE(is_line(m) || element_count(m) == 0,
          "%s is %" PRId64 " x %" PRId64 "; it must be a vector, one row or one column", name,
          m->rows, m->cols);
  return CUMATRIX_OK;
}

CuStatus check_index_list(const CuMatrix *list, const char *name) {
  TRY(check_line(list, name));
  REQUIRE(is_integer_type(list->type), "%s is %s; it must be int32, int64 or uint8", name,
          type_name(list->type));
  return CUMATRIX_OK;
}

/* A range may end just past the last row or column. */
static int64_t limit_of(const IndexedCall *call, const IndexArgument *argument) {
  return argument->name ? argument->choices + call->are_ranges : 1;
}

static CuStatus check_argument(const IndexedCall *call, const IndexArgument *argument) {
  const CuMatrix *list = argument->list;
  const char *name = argument->name;
  if (!name)
    return CUMATRIX_OK;
  if (!list) {
    REQUIRE(call->second.list && !call->are_ranges, "%s is NULL", name);
    REQUIRE(call->count == argument->choices,
            "rows is NULL, so there must be a pair for each of %s's %" PRId64
            " rows; there are %" PRId64,
            call->indexed, argument->choices, call->count);
    return CUMATRIX_OK;
  }
  TRY(check_index_list(list, name));
  REQUIRE(element_count(list) == call->count, "%s has %" PRId64 " elements; it needs %" PRId64,
          name, element_count(list), call->count);
  REQUIRE(list->type != CUMATRIX_INT64 || limit_of(call, argument) <= INT32_MAX,
          "%s has %" PRId64 " %s; int64 indexes can choose from at most 2^31 - 1", call->indexed,
          argument->choices, argument->unit);
  REQUIRE(call->may_overwrite_indexes || !views_overlap(call->dst, list),
          "%s overlaps dst, and would be overwritten before it is read; copy it first", name);
  return call->on_bad == REFUSE ? CUMATRIX_OK : check_same_device(call->dst, "dst", list, name);
}

static CuStatus check_bad_count(const IndexedCall *call) {
  CuMatrix count;
  TRY(check_vector(call->bad_count, "bad_count", &count));
  TRY(check_type(count.type, "bad_count", CUMATRIX_INT64));
  TRY(check_same_device(call->dst, "dst", &count, "bad_count"));
  REQUIRE(count.rows == 1, "bad_count has %" PRId64 " elements; it needs 1", count.rows);
  REQUIRE(!views_overlap(call->dst, &count), "bad_count overlaps dst");
  const IndexArgument *lists[] = {&call->first, &call->second};
  for (int i = 0; i < 2; i++)
    REQUIRE(!lists[i]->list || !views_overlap(lists[i]->list, &count), "bad_count overlaps %s",
            lists[i]->name);
  return CUMATRIX_OK;
}

/* A first look, which is vectorised. Adding 1 makes every good index a small unsigned number. */
static bool has_bad_index(IndexList list, int64_t count) {
  const uint32_t most = (uint32_t)smaller(list.limit, INT64_C(1) << 31);
  uint32_t found = 0;
  if (list.data && list.step == 1)
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
      found |= -(uint32_t)((uint32_t)list.data[i] + 1 > most);
  else if (list.data)
    for (int64_t i = 0; i < count; i++)
      found |= is_bad_index(list.data[i * list.step], list.limit);
  return found;
}

static CuStatus count_bad_on_host(const Indexes *x, int64_t *bad_count) {
  if (x->are_ranges || has_bad_index(x->first, x->count) || has_bad_index(x->second, x->count))
    for (int64_t i = 0; i < x->count; i++)
      *bad_count += is_bad_pair(x, pair_at(x, i));
  return CUMATRIX_OK;
}

static CuStatus run_checked_on_host(const Indexes *indexes, IndexedTask *task, const void *context,
                                    bool *refused) {
  int64_t bad_count = 0;
  TRY(count_bad_on_host(indexes, &bad_count));
  *refused = bad_count > 0;
  return *refused ? CUMATRIX_OK : task(context, indexes, (IndexCheck){0});
}

/* The lists as int32 on one device. An int64 that saturates stays out of range. */
typedef struct LocalLists {
  CuMatrix first, second;
  Indexes indexes;
} LocalLists;

static void free_lists(LocalLists *lists) {
  cu_matrix_free(&lists->first);
  cu_matrix_free(&lists->second);
}

static CuStatus bring_lists(const IndexedCall *call, int device, LocalLists *lists) {
  CuMatrix *first = &lists->first, *second = &lists->second;
  if (call->first.list)
    TRY(bring_to_device_as(call->first.list, CUMATRIX_INT32, device, first));
  if (call->second.list)
    TRY(bring_to_device_as(call->second.list, CUMATRIX_INT32, device, second));
  lists->indexes = (Indexes){{first->data, line_step(first), limit_of(call, &call->first)},
                             {second->data, line_step(second), limit_of(call, &call->second)},
                             call->count,
                             call->are_ranges};
  return CUMATRIX_OK;
}

static CuStatus report_bad_index(const IndexedCall *call) {
  __attribute__((cleanup(free_lists))) LocalLists on_host = {0};
  TRY(bring_lists(call, CUMATRIX_HOST, &on_host));
  const Indexes *x = &on_host.indexes;
  int64_t at = 0, index = 0;
  while (at < x->count - 1 && !is_bad_pair(x, pair_at(x, at)))
    at++;
  const IndexArgument *bad =
      is_bad_index(pair_at(x, at).second, x->second.limit) ? &call->second : &call->first;
  bool is_column = bad->list->cols == 1;
  CuMatrix element = cu_matrix_range(bad->list, is_column ? at : 0, 1, is_column ? 0 : at, 1);
  CuMatrix unsaturated = cu_matrix_wrap(&index, 1, 1, 1, CUMATRIX_INT64, CUMATRIX_HOST);
  TRY(cu_copy(&unsaturated, &element));
  return FAIL(CUMATRIX_BAD_ARGUMENT, "%s[%" PRId64 "] is %" PRId64 ", but %s has %" PRId64 " %s",
              bad->name, at, index, call->indexed, bad->choices, bad->unit);
}

CuStatus run_indexed(const IndexedCall *call, IndexedTask *task, const void *context) {
  const int device = call->dst->device;
  TRY(check_argument(call, &call->first));
  TRY(check_argument(call, &call->second));
  if (call->on_bad == SKIP_AND_COUNT)
    TRY(check_bad_count(call));
  if (call->count == 0)
    return CUMATRIX_OK;
  if (device != CUMATRIX_HOST)
    TRY(gpu_enter(device));
  if (device != CUMATRIX_HOST && call->on_bad == REFUSE)
    TRY(gpu_refuse_capture("the check of the indexes must reach the host; use the _async form"));
  __attribute__((cleanup(free_lists))) LocalLists local = {0};
  TRY(bring_lists(call, device, &local));
  if (call->on_bad == REFUSE) {
    bool refused = false;
    TRY(HOST_OR_GPU(device, run_checked_on_host, run_checked_on_gpu)(&local.indexes, task, context,
                                                                     &refused));
    return refused ? report_bad_index(call) : CUMATRIX_OK;
  }
  if (call->on_bad == GIVE_NAN)
    return task(context, &local.indexes, (IndexCheck){0});
  /* A GPU saves a launch by counting as it works. */
  if (device != CUMATRIX_HOST && element_count(call->dst) > 0)
    return task(context, &local.indexes, (IndexCheck){.bad_count = call->bad_count->data});
  TRY(task(context, &local.indexes, (IndexCheck){0}));
  return HOST_OR_GPU(device, count_bad_on_host, count_bad_on_gpu)(&local.indexes,
                                                                  call->bad_count->data);
}
