/* All of cumatrix but draw.h. It needs no CUDA header, and also compiles as C++ and under nvcc. */
#ifndef CUMATRIX_CUMATRIX_H
#define CUMATRIX_CUMATRIX_H

#include <cumatrix/batched.h>
#include <cumatrix/blas.h>
#include <cumatrix/copy.h>
#include <cumatrix/covariance.h>
#include <cumatrix/decompositions.h>
#include <cumatrix/device.h>
#include <cumatrix/distribution.h>
#include <cumatrix/elementwise.h>
#include <cumatrix/generator.h>
#include <cumatrix/indexing.h>
#include <cumatrix/io.h>
#include <cumatrix/mask.h>
#include <cumatrix/matrix.h>
#include <cumatrix/pairwise.h>
#include <cumatrix/profile.h>
#include <cumatrix/rand.h>
#include <cumatrix/rand_correlated.h>
#include <cumatrix/rand_engine.h>
#include <cumatrix/rand_graph.h>
#include <cumatrix/rand_joint.h>
#include <cumatrix/rand_part.h>
#include <cumatrix/rand_state.h>
#include <cumatrix/reduce.h>
#include <cumatrix/search.h>
#include <cumatrix/sobol.h>
#include <cumatrix/status.h>
#include <cumatrix/triangles.h>

#endif
