/* Checks element-wise operations and hands them to a back end. */
#include "cumatrix/elementwise/map.h"

static const MapKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(map_kernels);

void lengthen_rows(MapJob *job) {
  if (job->out.cols == 1 || (job->out.rows > 1 && job->out.col_step > job->out.row_step))
    transpose_job(job);
  bool evenly_spaced = flattened(job->out).rows == 1;
  for (int i = 0; i < job->inputs; i++)
    evenly_spaced &= flattened(job->in[i]).rows == 1;
  if (!evenly_spaced)
    return;
  job->out = flattened(job->out);
  for (int i = 0; i < job->inputs; i++)
    job->in[i] = flattened(job->in[i]);
}

CuStatus map_run(int device, MapJob *job) {
  if (job->out.rows == 0 || job->out.cols == 0)
    return CUMATRIX_OK;
  Backend backend;
  TRY(backend_enter(device, &backend));
  lengthen_rows(job);
  bool moves = job->formula == FORMULA_copy || job->formula == FORMULA_swap;
  if (moves && has_only_type(job, job->out.type))
    job->out.type = job->in[0].type = job->in[1].type = real_of_same_size(job->out.type);
  bool in_float = job->formula == FORMULA_copy
                      ? !computes_in_double(job->out.type) && !computes_in_double(job->in[0].type)
                      : job->out.type == CUMATRIX_FLOAT;
  return kernels[backend][!in_float]->map(job);
}

CuStatus check_movable_matrix(const CuMatrix *m, const char *name) {
  TRY(check_matrix(m, name));
  REQUIRE(element_bytes(m->type) >= 4, "%s is %s; it must be float, double, int32 or int64", name,
          type_name(m->type));
  return CUMATRIX_OK;
}

static CuStatus check_destination(Formula formula, Input dst) {
  if (formula == FORMULA_set || formula == FORMULA_copy)
    return check_matrix(dst.matrix, dst.name);
  if (formula == FORMULA_swap)
    return check_movable_matrix(dst.matrix, dst.name);
  return (converts_elements(formula) ? check_basic_matrix : check_real_matrix)(dst.matrix,
                                                                               dst.name);
}

static CuStatus place_matrix(const CuMatrix *dst, const char *dst_name, Input input,
                             Operand *operand) {
  const CuMatrix *m = input.matrix;
  bool alike = shapes_match(m, dst), opposite = shapes_are_transposed(m, dst);
  bool transposes = is_line(m) ? !alike : input.placement == TRANSPOSED;
  REQUIRE(transposes ? opposite : alike,
          "%s is %" PRId64 " x %" PRId64 " but %s is %" PRId64 " x %" PRId64 "; %s", dst_name,
          dst->rows, dst->cols, input.name, m->rows, m->cols,
          input.placement == TRANSPOSED ? "one must have the shape of the other's transpose"
                                        : "they must have one shape");
  *operand = transposes ? transposed(operand_of(m)) : operand_of(m);
  return CUMATRIX_OK;
}

static CuStatus place_broadcast(const CuMatrix *dst, const char *dst_name, Input input,
                                Operand *operand) {
  const CuMatrix *m = input.matrix;
  Operand x =
      is_line(m) && shapes_are_transposed(m, dst) ? transposed(operand_of(m)) : operand_of(m);
  REQUIRE((x.rows == dst->rows || x.rows == 1) && (x.cols == dst->cols || x.cols == 1),
          "%s is %" PRId64 " x %" PRId64 " but %s is %" PRId64 " x %" PRId64
          "; it must have that shape, or be one such row or column, or 1 x 1",
          input.name, m->rows, m->cols, dst_name, dst->rows, dst->cols);
  *operand = broadcast(x, dst->rows, dst->cols);
  return CUMATRIX_OK;
}

static CuStatus place_vector(const CuMatrix *dst, const char *dst_name, Input input,
                             Operand *operand) {
  const CuMatrix *v = input.matrix;
  REQUIRE(is_line(v) || element_count(v) == 0,
          "%s is %" PRId64 " x %" PRId64 "; it must be a vector, one row or one column", input.name,
          v->rows, v->cols);
  bool repeats = input.placement == ON_EACH_ROW || input.placement == ON_EACH_COLUMN;
  if (repeats && element_count(v) == 1) {
    *operand = broadcast(operand_of(v), dst->rows, dst->cols);
    return CUMATRIX_OK;
  }
  int64_t step = line_step(v);
  int64_t wanted = input.placement == ON_EACH_ROW      ? dst->cols
                   : input.placement == ON_EACH_COLUMN ? dst->rows
                                                       : element_count(dst);
  REQUIRE(element_count(v) == wanted,
          "%s has %" PRId64 " elements, but %s is %" PRId64 " x %" PRId64 " and needs %" PRId64,
          input.name, element_count(v), dst_name, dst->rows, dst->cols, wanted);
  int64_t row_step = input.placement == ON_EACH_ROW     ? 0
                     : input.placement == ROW_AFTER_ROW ? step * dst->cols
                                                        : step;
  int64_t col_step = input.placement == ON_EACH_COLUMN        ? 0
                     : input.placement == COLUMN_AFTER_COLUMN ? step * dst->rows
                                                              : step;
  *operand = (Operand){v->data, dst->rows, dst->cols, row_step, col_step, v->type};
  return CUMATRIX_OK;
}

static bool is_same_elements(const CuMatrix *dst, Operand operand) {
  return operand.data == dst->data && operand.type == dst->type &&
         (dst->rows == 1 || operand.row_step == dst->stride) &&
         (dst->cols == 1 || operand.col_step == 1);
}

CuStatus place_input(const CuMatrix *dst, const char *dst_name, Input input, Operand *operand) {
  bool is_matrix = input.placement == SAME_SHAPE || input.placement == TRANSPOSED;
  TRY((is_matrix                      ? place_matrix
       : input.placement == BROADCAST ? place_broadcast
                                      : place_vector)(dst, dst_name, input, operand));
  REQUIRE(is_same_elements(dst, *operand) || !views_overlap(dst, input.matrix),
          "%s overlaps %s, and would be overwritten before it is read; copy it first", input.name,
          dst_name);
  return CUMATRIX_OK;
}

CuStatus choose_placement(CuTranspose trans, Placement *placement) {
  TRY(check_transpose(trans, "trans"));
  *placement = trans == CUMATRIX_TRANS ? TRANSPOSED : SAME_SHAPE;
  return CUMATRIX_OK;
}

static CuStatus add_input(MapJob *job, const CuMatrix *dst, const char *dst_name, Input input) {
  if (input.matrix == dst && input.placement == SAME_SHAPE) {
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
  TRY(check_destination(mapping->formula, mapping->dst));
  MapJob job;
  job.formula = mapping->formula;
  job.inputs = 0;
  job.out = operand_of(dst);
  job.alpha = mapping->alpha;
  job.beta = mapping->beta;
  for (int i = 0; i < MAX_INPUTS && mapping->in[i].name; i++)
    TRY(add_input(&job, dst, mapping->dst.name, mapping->in[i]));
  return map_run(dst->device, &job);
}
