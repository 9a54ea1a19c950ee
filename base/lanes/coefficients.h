/* Made by `python3 tools/coefficients.py | clang-format`. Lowest power first. */
#ifndef CUMATRIX_BASE_LANES_COEFFICIENTS_H
#define CUMATRIX_BASE_LANES_COEFFICIENTS_H

#include "base/lanes/lanes.h"

#if LANE_BITS == 32
LANE_TABLE Scalar log_series[] = {0x1p+0,         -0x1.fffffap-2, 0x1.5556f4p-2,
                                  -0x1.00049ap-2, 0x1.98d2cp-3,   -0x1.535d3p-3,
                                  0x1.318524p-3,  -0x1.250496p-3, 0x1.65c768p-4};
LANE_TABLE Scalar exp_series[] = {0x1p+0,        0x1.fffffep-2, 0x1.5554bp-3,
                                  0x1.555674p-5, 0x1.12279p-7,  0x1.6bec02p-10};
LANE_TABLE Scalar sine_series[] = {0x1.921fb6p+1, -0x1.4abbbap+2, 0x1.465e92p+1, -0x1.2d9302p-1};
LANE_TABLE Scalar cosine_series[] = {0x1p+0, -0x1.3bd39cp+2, 0x1.03b09p+2, -0x1.4e844cp+0};
#else
LANE_TABLE Scalar log_series[] = {0x1p+1,
                                  0x1.5555555555592p-1,
                                  0x1.999999997fee9p-2,
                                  0x1.24924941e0c33p-2,
                                  0x1.c71c52164b26fp-3,
                                  0x1.74663c53dfeap-3,
                                  0x1.39a1fb917f5dbp-3,
                                  0x1.2f02e6255b5bap-3};
LANE_TABLE Scalar exp_series[] = {0x1p+0,
                                  0x1.0000000000005p-1,
                                  0x1.5555555555539p-3,
                                  0x1.55555555522a4p-5,
                                  0x1.1111111118fd8p-7,
                                  0x1.6c16c17ee10a6p-10,
                                  0x1.a01a017509c4dp-13,
                                  0x1.a019a75e049ffp-16,
                                  0x1.71de8812903f6p-19,
                                  0x1.28a1f2145617cp-22,
                                  0x1.ae6baddfa5187p-26};
LANE_TABLE Scalar sine_series[] = {
    0x1.921fb54442d18p+1, -0x1.4abbce625be41p+2, 0x1.466bc677587p+1,   -0x1.32d2cce2d535dp-1,
    0x1.50782fca38a37p-4, -0x1.e30063a025fd2p-8, 0x1.e3eed5d12a096p-12};
LANE_TABLE Scalar cosine_series[] = {0x1p+0,
                                     -0x1.3bd3cc9be459dp+2,
                                     0x1.03c1f081b0e28p+2,
                                     -0x1.55d3c7dc3de1fp+0,
                                     0x1.e1f4fb8447f8dp-3,
                                     -0x1.a6c9ca51764e5p-6,
                                     0x1.f3dcefe04ae8dp-10};
#endif
LANE_TABLE double stirling_errors[] = {
    0x1.4c071bcda0a5bp-4, 0x1.52a9b923ea649p-5, 0x1.c579a268d80b3p-6, 0x1.54a2662fd78a9p-6,
    0x1.10b4e513fcbedp-6, 0x1.c6b167bebdf36p-7, 0x1.85d4d612e4a86p-7, 0x1.552805e7b3076p-7,
    0x1.2f4871b12ab64p-7, 0x1.10f9d4c0743a7p-7, 0x1.f0593088014f8p-8, 0x1.c7018733aa9c6p-8,
    0x1.a40514700f36cp-8, 0x1.86076c002d4a7p-8, 0x1.6c08f6f194a1p-8,  0x1.5549f7dd113bcp-8};

#endif
