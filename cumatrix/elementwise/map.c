/* Checks element-wise work and hands it to a back end. */
#include "cumatrix/elementwise/map.h"

static const MapKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(map_kernels);

static bool rows_follow_on(const MapJob *job) {
  bool follow = job->out.row_step == job->cols * job->out.col_step;
  for (int i = 0; i < job->inputs; i++)
    follow &= job->in[i].row_step == job->cols * job->in[i].col_step;
  return follow;
}

/* Kernels like long rows, along which the output runs. */
static void simplify(MapJob *job) {
  if (job->cols == 1 || (job->rows > 1 && job->out.col_step > job->out.row_step))
    transpose_job(job);
  if (rows_follow_on(job)) {
    job->cols *= job->rows;
    job->rows = 1;
  }
}

/* A float moves without any change to its bits, so it can stand in for an int32. */
static void move_int32_as_float(MapJob *job) {
  bool moves = job->formula == FORMULA_copy || job->formula == FORMULA_swap;
  if (moves && job->inputs > 0 && job->out.type == CUMATRIX_INT32 &&
      job->in[0].type == CUMATRIX_INT32)
    job->out.type = job->in[0].type = job->in[1].type = CUMATRIX_FLOAT;
}

CuStatus map_run(int device, MapJob *job) {
  if (job->rows == 0 || job->cols == 0)
    return CUMATRIX_OK;
  Backend backend;
  TRY(backend_enter(device, &backend));
  simplify(job);
  move_int32_as_float(job);
  bool all_float =
      job->out.type == CUMATRIX_FLOAT && (job->inputs == 0 || job->in[0].type == CUMATRIX_FLOAT);
  return kernels[backend][!all_float]->map(job);
}

static CuStatus place_matrix(const CuMatrix *dst, const char *dst_name, Input input,
                             Operand *operand) {
  const CuMatrix *m = input.matrix;
  bool alike = shapes_match(m, dst), opposite = shapes_are_transposed(m, dst);
  bool turn = is_line(m) ? !alike : input.placement == TRANSPOSED;
  REQUIRE(turn ? opposite : alike,
          "%s is %" PRId64 " x %" PRId64 " but %s is %" PRId64 " x %" PRId64 "; %s", dst_name,
          dst->rows, dst->cols, input.name, m->rows, m->cols,
          input.placement == TRANSPOSED ? "one must have the shape of the other's transpose"
                                        : "they must have one shape");
  *operand = turn ? transposed(operand_of(m)) : operand_of(m);
  return CUMATRIX_OK;
}

static CuStatus place_vector(const CuMatrix *dst, const char *dst_name, Input input,
                             Operand *operand) {
  const CuMatrix *v = input.matrix;
  REQUIRE(is_line(v) || element_count(v) == 0,
          "%s is %" PRId64 " x %" PRId64 "; it must be a vector, one row or one column", input.name,
          v->rows, v->cols);
  int64_t step = line_step(v);
  int64_t wanted = input.placement == ON_EACH_ROW      ? dst->cols
                   : input.placement == ON_EACH_COLUMN ? dst->rows
                                                       : element_count(dst);
  REQUIRE(element_count(v) == wanted,
          "%s has %" PRId64 " elements, but %s is %" PRId64 " x %" PRId64 " and needs %" PRId64,
          input.name, element_count(v), dst_name, dst->rows, dst->cols, wanted);
  *operand = (Operand){v->data, dst->rows, dst->cols, 0, step, v->type};
  if (input.placement == ON_EACH_COLUMN)
    *operand = (Operand){v->data, dst->rows, dst->cols, step, 0, v->type};
  else if (input.placement == ROW_AFTER_ROW)
    operand->row_step = step * dst->cols;
  else if (input.placement == COLUMN_AFTER_COLUMN)
    *operand = (Operand){v->data, dst->rows, dst->cols, step, step * dst->rows, v->type};
  return CUMATRIX_OK;
}

static bool is_same_elements(const CuMatrix *dst, Operand operand) {
  return operand.data == dst->data && operand.type == dst->type &&
         (dst->rows == 1 || operand.row_step == dst->stride) &&
         (dst->cols == 1 || operand.col_step == 1);
}

CuStatus place_input(const CuMatrix *dst, const char *dst_name, Input input, Operand *operand) {
  bool is_matrix = input.placement == IN_PLACE || input.placement == TRANSPOSED;
  TRY((is_matrix ? place_matrix : place_vector)(dst, dst_name, input, operand));
  REQUIRE(is_same_elements(dst, *operand) || !views_overlap(dst, input.matrix),
          "%s overlaps %s, and would be overwritten before it is read; copy it first", input.name,
          dst_name);
  return CUMATRIX_OK;
}

CuStatus choose_placement(CuTranspose trans, Placement *placement) {
  TRY(check_transpose(trans, "trans"));
  *placement = trans == CUMATRIX_TRANS ? TRANSPOSED : IN_PLACE;
  return CUMATRIX_OK;
}

static bool takes_int32(Formula formula) {
  return formula == FORMULA_set || formula == FORMULA_swap || formula == FORMULA_add ||
         formula == FORMULA_scale;
}

static CuStatus add_input(MapJob *job, const CuMatrix *dst, const char *dst_name, Input input) {
  if (input.matrix == dst && input.placement == IN_PLACE) {
    job->in[job->inputs++] = job->out;
    return CUMATRIX_OK;
  }
  TRY(check_matrix(input.matrix, input.name));
  TRY(check_same_device(dst, dst_name, input.matrix, input.name));
  TRY(check_same_type(dst, dst_name, input.matrix, input.name));
  return place_input(dst, dst_name, input, &job->in[job->inputs++]);
}

CuStatus map_apply(const Mapping *mapping) {
  const CuMatrix *dst = mapping->dst.matrix;
  TRY((takes_int32(mapping->formula) ? check_matrix : check_real_matrix)(dst, mapping->dst.name));
  MapJob job;
  job.formula = mapping->formula;
  job.inputs = 0;
  job.rows = dst->rows;
  job.cols = dst->cols;
  job.out = operand_of(dst);
  job.alpha = mapping->alpha;
  job.beta = mapping->beta;
  for (int i = 0; i < MAX_INPUTS && mapping->in[i].name; i++)
    TRY(add_input(&job, dst, mapping->dst.name, mapping->in[i]));
  return map_run(dst->device, &job);
}
