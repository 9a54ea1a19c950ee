/* Made by `python3 tools/special_coefficients.py | clang-format`. Lowest power first. */
#ifndef CUMATRIX_KERNELS_SPECIAL_COEFFICIENTS_H
#define CUMATRIX_KERNELS_SPECIAL_COEFFICIENTS_H

#include "base/lanes/lanes.h"

#if LANE_BITS == 32
LANE_TABLE Scalar quantile_central_series[] = {0x1.f9c8bp+1,    -0x1.693446p-1,  -0x1.b60b86p-8,
                                               0x1.2cdc8cp-8,   0x1.43e6b2p-11,  -0x1.f6cf48p-17,
                                               -0x1.b93172p-17, -0x1.0c8d54p-20, 0x1.385cbap-23,
                                               0x1.07ec7p-25,   0x1.ad3df8p-30};
LANE_TABLE Scalar quantile_tail_series[] = {0x1.58d9d4p+0,   0x1.cffb1ap-5,  -0x1.7c5fecp-6,
                                            0x1.904ef4p-8,   -0x1.2bd3cp-10, 0x1.4c946cp-13,
                                            -0x1.0edef2p-16, 0x1.2bad26p-20, -0x1.8be87ap-25};
LANE_TABLE Scalar hazard_numerator[] = {0x1.988454p-1, 0x1.01bf8ep-1, 0x1.54ca3p-3, 0x1.ea2144p-6,
                                        0x1.483d94p-9};
LANE_TABLE Scalar hazard_denominator[] = {0x1p+0,        0x1.161c1ap+0, 0x1.2225f6p-1,
                                          0x1.5e7f74p-3, 0x1.ea5486p-6, 0x1.48356ep-9};
LANE_TABLE Scalar log_gamma_numerator[] = {-0x1.10c6ap+0, -0x1.84571ap+2, -0x1.3045d8p+2,
                                           -0x1.07c652p-1};
LANE_TABLE Scalar log_gamma_denominator[] = {0x1p+0, 0x1.f5d072p+3, 0x1.0c2136p+5, 0x1.d2fa4p+3,
                                             0x1.1edc16p+0};
LANE_TABLE Scalar stirling_series[] = {0x1.555552p-4, -0x1.6bdbacp-9, 0x1.81670cp-11};
LANE_TABLE Scalar sine_rest_series[] = {-0x1.555544p-3, 0x1.1106ep-7, -0x1.99227cp-13};
LANE_TABLE Scalar cosine_rest_series[] = {-0x1p-1, 0x1.55553cp-5, -0x1.6c07c2p-10, 0x1.99074ap-16};
LANE_TABLE Scalar half_pi_parts[] = {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50};
#else
LANE_TABLE Scalar quantile_central_series[] = {
    0x1.f9c8af228ed2p+1,    -0x1.693445c036431p-1,  -0x1.b60dd4f9e1741p-8,  0x1.2cdd355738781p-8,
    0x1.4401a0a0d72dap-11,  -0x1.f731ce264041bp-17, -0x1.bcc8bf4764011p-17, -0x1.0fbae0d0e7ce2p-20,
    0x1.6b2e9f8d74caep-23,  0x1.3bd9d2ee87b72p-25,  -0x1.bbd6d5d61d8b3p-36, -0x1.a67979b7a47e1p-31,
    -0x1.39b2855e7085fp-34, 0x1.50b64d59d5c3ap-37,  0x1.52a4c007fe857p-39,  0x1.6dbd641fcce57p-46,
    -0x1.bdd0e7e277777p-45, -0x1.6c40be237799cp-48, 0x1.48f2b4707fa43p-51,  0x1.6e26babe7defap-53,
    0x1.4ba158b67de7cp-58,  -0x1.5b908b8989f5ap-59, -0x1.86ec6b17e9ec1p-62, -0x1.148c26b3821e8p-66};
LANE_TABLE Scalar quantile_tail_series[] = {
    0x1.58d9d325cdebfp+0,   0x1.cffb1a44603cep-5,   -0x1.7c5ff0dfa1caep-6,  0x1.904ef95b2275bp-8,
    -0x1.2bd2a6bc6e445p-10, 0x1.4c941aacde5b4p-13,  -0x1.0f320249d716p-16,  0x1.2b56d514e5433p-20,
    -0x1.46040304db7b9p-25, 0x1.66929e9a9db8ap-31,  -0x1.8a0b1c13492bep-31, 0x1.9e1910a7d0664p-33,
    -0x1.e989f607c80cp-37,  -0x1.d1323fde8dc7fp-39, 0x1.0edfb5d2ed148p-40,  -0x1.7975bdd001a13p-45,
    -0x1.d6f6c6602ac77p-46, 0x1.8e4da8c5a3a56p-48,  -0x1.bcfb6c69914e3p-55, -0x1.49bc204cc4cdfp-53,
    0x1.a1868b4021dd8p-56,  -0x1.6176a6b5be2cp-60};
LANE_TABLE Scalar hazard_numerator[] = {
    0x1.9884533d43651p-1, 0x1.fa52846f604d6p-1, 0x1.40db5a190bfc8p-1, 0x1.07fb5a8668c84p-2,
    0x1.3241d39081e17p-4, 0x1.01dd0ec86d1c9p-6, 0x1.3a4e4d1fb143ep-9, 0x1.0bb919d6b1015p-12,
    0x1.22cf9ab2a0a3p-16, 0x1.369a343f4a9edp-21};
LANE_TABLE Scalar hazard_denominator[] = {0x1p+0,
                                          0x1.b1e16490f140cp+0,
                                          0x1.6bb1cce51713bp+0,
                                          0x1.866c055271855p-1,
                                          0x1.26abf2f2fa761p-2,
                                          0x1.4579a145386c7p-4,
                                          0x1.0a2c49cbe376bp-6,
                                          0x1.3ed98b379561fp-9,
                                          0x1.0cefb417aec79p-12,
                                          0x1.22cf9ab04379bp-16,
                                          0x1.369a343faff75p-21};
LANE_TABLE Scalar log_gamma_numerator[] = {
    -0x1.8755294e2a73p+0,   -0x1.df97baa2a387p+5,   -0x1.fcb839bf94ae4p+8,
    -0x1.6fae3babddd73p+10, -0x1.a9b9a98110283p+10, -0x1.9b97be3747802p+9,
    -0x1.41b3aa7232ea7p+7,  -0x1.6410e11b2c2efp+3,  -0x1.802b7e74092eap-3};
LANE_TABLE Scalar log_gamma_denominator[] = {0x1p+0,
                                             0x1.208b7abd34ee7p+6,
                                             0x1.f77933c936f4dp+9,
                                             0x1.24e8ebcf477cdp+12,
                                             0x1.14b5c548a0223p+13,
                                             0x1.cc23dbc4939c4p+12,
                                             0x1.566a223fe8455p+11,
                                             0x1.b3f8eab06d2dep+8,
                                             0x1.9d78fb7814858p+4,
                                             0x1.9298496e22f64p-2};
LANE_TABLE Scalar stirling_series[] = {
    0x1.5555555555549p-4,   -0x1.6c16c16bb506p-9,  0x1.a019ffdf15f2ap-11,
    -0x1.381295112fc3dp-11, 0x1.b90db4d6eed6fp-11, -0x1.f0bf5019b8e4p-10,
    0x1.7a7ffbce63837p-8,   -0x1.258fc1a1ed2e1p-6, 0x1.1b3c56e482bfbp-5};
LANE_TABLE Scalar sine_rest_series[] = {-0x1.5555555555549p-3,  0x1.111111110f879p-7,
                                        -0x1.a01a019c115fp-13,  0x1.71de357781f0cp-19,
                                        -0x1.ae5e660fce619p-26, 0x1.5d92f42cf51e7p-33};
LANE_TABLE Scalar cosine_rest_series[] = {-0x1p-1,
                                          0x1.555555555553cp-5,
                                          -0x1.6c16c16c13f0ap-10,
                                          0x1.a01a019b6e578p-16,
                                          -0x1.27e4f752ae316p-22,
                                          0x1.1ee98427bb2cbp-29,
                                          -0x1.8f802b65d096bp-37};
LANE_TABLE Scalar half_pi_parts[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                     -0x1.f1976b7ed8fbcp-110};
#endif
LOOK_UP_TABLE uint64_t two_over_pi_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

#endif
