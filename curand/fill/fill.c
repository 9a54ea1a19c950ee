#include "curand/fill/fill.h"
#include "base/gpu.h"
#include "curand/fill/count_tables.h"

DECLARE_CHOOSERS(alias)

static bool is_host_number(const CuMatrix *m) {
  return m->device == CUMATRIX_HOST && element_count(m) == 1;
}

CuStatus check_fill(const CuRand *rng, const CuMatrix *x, bool real) {
  REQUIRE_POINTER(rng);
  TRY(real ? check_real_matrix(x, "x") : check_matrix(x, "x"));
  if (rng->engine)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "cuRAND's engines give only uniform, Gaussian, lognormal and Poisson values");
  return CUMATRIX_OK;
}

CuStatus check_operand(const CuMatrix *x, const char *name, const CuMatrix *operand) {
  TRY(check_matrix(operand, name));
  REQUIRE((operand->rows == x->rows || operand->rows == 1) &&
              (operand->cols == x->cols || operand->cols == 1),
          "%s is %" PRId64 " x %" PRId64 " but x is %" PRId64 " x %" PRId64
          "; it must be x's shape, one row of it, one column of it (as a vector is) or 1 x 1",
          name, operand->rows, operand->cols, x->rows, x->cols);
  if (element_count(x) == 0 || is_host_number(operand))
    return CUMATRIX_OK;
  TRY(check_same_device(x, "x", operand, name));
  REQUIRE(views_coincide(x, operand) || !views_overlap(x, operand),
          "%s overlaps x without being the same view", name);
  return CUMATRIX_OK;
}

CuStatus fill_enter(int device, Backend *backend) {
  TRY(backend_enter(device, backend));
  if (*backend != BACKEND_CUDA)
    return CUMATRIX_OK;
  return gpu_refuse_capture("each replay would repeat the same random numbers");
}

static void add_operand(Fill *fill, int i, CuArgument argument, const CuMatrix *x, Choice *choice) {
  const CuMatrix *m = argument.matrix;
  CuType type = m ? m->type : CUMATRIX_DOUBLE;
  choice->has_double_operand |= type == CUMATRIX_DOUBLE;
  choice->has_only_float_operands &= type == CUMATRIX_FLOAT;
  if (m && !is_host_number(m)) {
    fill->operand[i] = flattened(broadcast(operand_of(m), x->rows, x->cols));
    fill->in_place |= m->data == x->data;
  } else {
    fill->operand[i] = (Operand){NULL, 1, fill->count, 0, 0, CUMATRIX_DOUBLE};
    fill->number[i] = m ? load_element(m->data, 0, type) : argument.number;
  }
}

static void choose(Chooser *const *chooser, const double *parameter, Choice *choice) {
  bool likely = computes_in_double(choice->output_type);
  choice->kernels = NULL;
  choice->wants_table = false;
  chooser[likely](parameter, choice);
  if (!choice->kernels && !choice->wants_table)
    chooser[!likely](parameter, choice);
}

CuStatus run_fill(CuRand *rng, const CuMatrix *x, const Request *request) {
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  Backend backend;
  TRY(fill_enter(x->device, &backend));
  /* Clearing these two in full would be a good part of a small fill's time. */
  Choice choice;
  choice.output_type = x->type;
  choice.has_double_operand = false;
  choice.has_only_float_operands = true;
  Fill fill;
  fill.out = flattened(operand_of(x));
  fill.count = element_count(x);
  fill.seed = rng->seed;
  fill.position = rng->position;
  fill.stream = rng->stream;
  fill.in_place = false;
  fill.setup = choice.setup;
  fill.table = request->table;
  for (int i = 0; i < request->operand_count; i++)
    add_operand(&fill, i, request->operand[i], x, &choice);

  choose(request->chooser, request->parameter, &choice);
  if (choice.wants_table) {
    const CountTable *table;
    TRY(find_count_table(&choice.counts, x->device, &table));
    fill.table = table->data;
    choose((Chooser *[])CHOOSERS(alias), (double[]){(double)table->first, (double)table->columns},
           &choice);
  }
  fill.tile_type = choice.tile_type;
  TRY(choice.kernels[backend][fill.tile_type == CUMATRIX_DOUBLE]->run(&fill));
  rng->position += (uint64_t)fill.count;
  return CUMATRIX_OK;
}
