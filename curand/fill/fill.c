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
                "cuRAND's generators give only uniform, Gaussian, lognormal and "
                "Poisson values, in whole matrices");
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

static void add_operand(Fill *fill, int i, CuArgument argument, const CuMatrix *x,
                        const Placement *placement, Choice *choice) {
  const CuMatrix *m = argument.matrix;
  CuType type = m ? m->type : CUMATRIX_DOUBLE;
  choice->has_double_operand |= type == CUMATRIX_DOUBLE;
  choice->has_only_float_operands &= !computes_in_double(type);
  if (m &&
      !(is_host_number(m) && (!placement || is_constant(&placement->axes, FIRST_OPERAND + i)))) {
    fill->operand[i] = flattened(broadcast(operand_of(m), x->rows, x->cols));
    fill->in_place |= m->data == x->data;
  } else {
    fill->operand[i] = (Operand){NULL, 1, fill->count, 0, 0, CUMATRIX_DOUBLE};
    fill->number[i] = m ? load_element(m->data, 0, type) : argument.number;
  }
}

/* The output, or an operand, as axes.h numbers them. */
static Operand *strided(Fill *fill, int s) {
  return s == OUTPUT ? &fill->out : &fill->operand[s - FIRST_OPERAND];
}

/* Whether the axes are rows of consecutive positions, which each array walks forwards. */
static bool are_plain(const Axes *axes) {
  const Axis *down = axes->axis, *across = &axes->axis[axes->count - 1];
  bool plain = across->step[POSITION] == 1 &&
               (axes->count == 1 || (axes->count == 2 && down->step[POSITION] == across->length));
  for (int s = OUTPUT; s < STRIDED_COUNT; s++)
    plain &= down->step[s] >= 0 && across->step[s] >= 0 && (down == across || across->step[s] <= 1);
  return plain;
}

static void make_plain(Fill *fill, const Axes *axes) {
  const Axis *down = axes->axis, *across = &axes->axis[axes->count - 1];
  fill->origin.position += (uint64_t)axes->start[POSITION];
  for (int s = OUTPUT; s < FIRST_OPERAND + fill->operands; s++) {
    Operand *x = strided(fill, s);
    if (x->data)
      *x = flattened((Operand){(char *)x->data + axes->start[s] * element_bytes(x->type),
                               fill->count / across->length, across->length, down->step[s],
                               across->step[s], x->type});
  }
}

/* Runs a plain fill as a strided one. Out of line, it spares the others its stack. */
static __attribute__((noinline)) CuStatus run_as_strided(const SamplerKernel *kernel, Fill *fill,
                                                         const CuMatrix *x) {
  Axes axes;
  axes.count = 2;
  memset(axes.start, 0, sizeof axes.start);
  Axis *down = &axes.axis[0], *across = &axes.axis[1];
  *down = (Axis){x->rows, {[POSITION] = x->cols}};
  *across = (Axis){x->cols, {[POSITION] = 1}};
  for (int s = OUTPUT; s < FIRST_OPERAND + fill->operands; s++) {
    const Operand *flat = strided(fill, s);
    down->step[s] = flat->rows == 1 ? x->cols * flat->col_step : flat->row_step;
    across->step[s] = flat->col_step;
  }
  merge_axes(&axes);
  fill->axes = &axes;
  CuStatus status = kernel->run(fill);
  fill->axes = NULL;
  return status;
}

static CuStatus run_kernel(const SamplerKernel *kernel, Fill *fill, const CuMatrix *x,
                           Placement *placement) {
  const bool may_be_plain = !fill->origin.gpu_state && !kernel->only_strided;
  if (!placement)
    return may_be_plain ? kernel->run(fill) : run_as_strided(kernel, fill, x);
  merge_axes(&placement->axes);
  if (may_be_plain && are_plain(&placement->axes))
    make_plain(fill, &placement->axes);
  else
    fill->axes = &placement->axes;
  return kernel->run(fill);
}

static void choose(Chooser *const *chooser, const double *parameter, Choice *choice) {
  bool likely = computes_in_double(choice->output_type);
  choice->kernels = NULL;
  choice->wants_table = false;
  chooser[likely](parameter, choice);
  if (!choice->kernels && !choice->wants_table)
    chooser[!likely](parameter, choice);
}

CuStatus run_placed_fill(CuRand *rng, const CuMatrix *x, Placement *placement,
                         const Request *request) {
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  if (placement && placement->is_empty)
    return cu_rand_skip(rng, (uint64_t)placement->whole);
  /* Clearing these two in full would be a good part of a small fill's time. */
  Choice choice;
  Fill fill;
  Backend backend;
  TRY(enter_generator(rng, x->device, &backend, &fill.origin));
  choice.output_type = x->type;
  choice.has_double_operand = false;
  choice.has_only_float_operands = true;
  fill.out = flattened(operand_of(x));
  fill.axes = NULL;
  fill.operands = request->operand_count;
  fill.count = placement ? elements_in(&placement->axes) : element_count(x);
  fill.whole = (uint64_t)(placement ? placement->whole : fill.count);
  fill.in_place = false;
  fill.setup = choice.setup;
  fill.table = request->table;
  fill.bounds = request->bounds ? *request->bounds : NO_BOUNDS;
  for (int i = 0; i < request->operand_count; i++)
    add_operand(&fill, i, request->operand[i], x, placement, &choice);

  choose(request->chooser, request->parameter, &choice);
  if (choice.wants_table) {
    CountTable table;
    if (fill.origin.gpu_state && gpu_is_capturing())
      TRY(make_count_table_for_graph(&choice.counts, x->device, &table));
    else
      TRY(find_count_table(&choice.counts, x->device,
                           x->device == CUMATRIX_HOST && !placement ? &fill : NULL, &table));
    fill.table = table.data;
    choose((Chooser *[])CHOOSERS(alias), (double[]){(double)table.first, (double)table.columns},
           &choice);
  }
  fill.tile_type = choice.tile_type;
  TRY(run_kernel(choice.kernels[backend][fill.tile_type == CUMATRIX_DOUBLE], &fill, x, placement));
  if (rng->gpu_state)
    return fill.origin.gpu_state ? CUMATRIX_OK : cu_rand_skip(rng, fill.whole);
  rng->position += fill.whole;
  return CUMATRIX_OK;
}
