/* The public functions' signatures, from a distribution's description. */
#ifndef CUMATRIX_CURAND_DRAW_SIGNATURE_H
#define CUMATRIX_CURAND_DRAW_SIGNATURE_H

#define RESULT_CONTINUOUS double
#define RESULT_DISCRETE CuInt64
#define RESULT_UNBOUNDED_COUNT RESULT_DISCRETE
#define PUBLIC_double double
#define PUBLIC_int64_t CuInt64

#define DECLARE_PARAMETER(type, name, ...) , PUBLIC_##type name
#define PASS_PARAMETER(type, name, ...) , name

#endif
