#include "curand/fill/axes.h"
#include <stdlib.h>

static void reverse(Axis *axis, int64_t *start) {
  step_along(axis, axis->length - 1, start);
  for (int s = 0; s < STRIDED_COUNT; s++)
    axis->step[s] = -axis->step[s];
}

static bool continues(const Axis *outer, const Axis *inner) {
  for (int s = 0; s < STRIDED_COUNT; s++)
    if (outer->step[s] != inner->length * inner->step[s])
      return false;
  return true;
}

void merge_axes(Axes *axes) {
  int kept = 0;
  for (int a = 0; a < axes->count; a++) {
    Axis axis = axes->axis[a];
    if (axis.length == 1)
      continue;
    if (axis.step[POSITION] < 0)
      reverse(&axis, axes->start);
    if (kept > 0 && continues(&axes->axis[kept - 1], &axis))
      axis.length *= axes->axis[--kept].length;
    axes->axis[kept++] = axis;
  }
  if (kept == 0)
    axes->axis[kept++] = (Axis){1, {[POSITION] = 1, [OUTPUT] = 1}};
  axes->count = kept;
}

void order_by_output(const Axes *axes, int *order) {
  for (int a = 0; a < axes->count; a++) {
    int place = a;
    for (; place > 0 &&
           llabs(axes->axis[order[place - 1]].step[OUTPUT]) > llabs(axes->axis[a].step[OUTPUT]);
         place--)
      order[place] = order[place - 1];
    order[place] = a;
  }
}
