/* What `cumatrix rand` draws from: a distribution of the library, or one of its other fills. */
#ifndef CUMATRIX_TOOLS_SAMPLER_H
#define CUMATRIX_TOOLS_SAMPLER_H

#include "arguments.h"

/* The least that one call can draw. A row is as long as the list, and a point of any length. */
typedef enum Unit { AN_ELEMENT, A_ROW, A_POINT, THE_WHOLE } Unit;

typedef struct Sampler Sampler;
struct Sampler {
  const char *name;
  const char *list_option; /* the name of its parameter that is a list, if it has one */
  Unit unit;
  bool discrete;
  bool scrambled; /* of Sobol points */
  CuStatus (*fill)(Sampler *sampler, CuRand *rng, const CuMatrix *x);
  const char *count_option; /* the name of an integer parameter, which follows any list */
  int64_t count;
  const CuDistribution *distribution;
  CuArgument numbers[CUMATRIX_MAX_PARAMETERS];
  CuMatrix list;     /* one row, or one for each draw */
  int64_t rows_used; /* of a list with a row for each draw */
  CuAliasTable alias_table;
};

void allow_parameters(Arguments *arguments);

/* Prints each name, with its parameters and their defaults. */
void print_samplers(void);

/* Finds the sampler that the first operand names, and reads its parameters. */
Sampler open_sampler(const Arguments *arguments);
void close_sampler(Sampler *sampler);

/* Ends the program unless the points exist, so that the output is not touched. */
void check_points(Sampler *sampler, CuRand rng, int64_t count, int64_t dimensions);

/* The type that was asked for, or else the sampler's default. Ends the program if the parameters
   are invalid for it, so that the output is not touched. */
CuType choose_type(Sampler *sampler, int asked);

#endif
