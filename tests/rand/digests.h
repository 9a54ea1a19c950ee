/* The digests of tests/support/fills.c, in float, double and int32; 0 where the type is refused. */
#ifndef CUMATRIX_TESTS_RAND_DIGESTS_H
#define CUMATRIX_TESTS_RAND_DIGESTS_H

#include <stdint.h>

static const struct {
  const char *name;
  uint64_t by_type[3];
} digests[] = {
    {"bits", {0, 0, 0x159eada3425cbc53}},
    {"uniform", {0x53f4c67204d032f9, 0x405ed2bff3fcc462, 0}},
    {"uniform, shifted", {0x3b9508f72e708f32, 0x6e4cb6cfc6454cac, 0}},
    {"uniform, narrow", {0x8e5c82f0f77b55b0, 0x5b9d4a15c3dfc0de, 0}},
    {"gaussian", {0x5a1884f81ad0c1c3, 0x3b6a43f109d2367b, 0}},
    {"lognormal", {0xb8c78b3728d96d23, 0x723acb772c5b565f, 0}},
    {"lognormal, extreme", {0x4f22e9692be26a08, 0x7bfbd3ac244b506b, 0}},
    {"exponential", {0x8b7fd2098fd3e71f, 0x974ff1c1573ddf22, 0}},
    {"gamma", {0x22bbdbad5eaa5005, 0x59c675434052b592, 0}},
    {"gamma, huge", {0xb076f65046f75b2e, 0xcfff45b01e16dd37, 0}},
    {"gamma, small", {0x65c3d63580d1b9e4, 0x4841fca50dcde2ae, 0}},
    {"gamma, tiny", {0x716a0f7f571fe98e, 0x60c6920921702e7f, 0}},
    {"log-gamma", {0x340f52b9c457af6e, 0x4625ff70ce0953f4, 0}},
    {"chi-square", {0x41ff1dd49c998cbc, 0x5c0b7fae075b0452, 0}},
    {"beta", {0xb746ff17f894c3d3, 0xe569eb33ed6988fa, 0}},
    {"beta, small", {0x9b52062f49d1ddd1, 0xa54d8bf95a080a26, 0}},
    {"student t", {0x40ae255b9971e970, 0x4856886f0335d48f, 0}},
    {"student t, tiny", {0x6d23cef777d5fdd3, 0x0a8e78dc5bcd9025, 0}},
    {"truncated, wide", {0xcec23b41fe403c6a, 0x5b75f64786a591e3, 0}},
    {"truncated, narrow", {0x65f52257da626231, 0x666b9f02db2c6ae1, 0}},
    {"truncated, tail", {0x9bfd86059f27b24e, 0xffd00959d766f493, 0}},
    {"poisson", {0x004325b26a46fd36, 0x9e3856aeb75a08e6, 0xcc6e8ee1ac6b696c}},
    {"poisson, largest table", {0xff35e3641d8afcba, 0x054e83b31b2e93e4, 0x80f35ac09e661843}},
    {"poisson, large", {0xdea07c537bdad527, 0x28396ea683d76513, 0x744d92597b4135e3}},
    {"poisson, huge", {0x0672b5d0a8d96959, 0xe92271d4f778a734, 0}},
    {"bernoulli", {0xa14d774c4b144c5a, 0xbe0f2a672aa7c828, 0xd4aa554889081f7c}},
    {"binomial", {0xed3c1e9a04ba2ec4, 0xd9eae0be20de5b05, 0xb30dd4cbe5da7bb9}},
    {"binomial, large", {0xff5c8f2e26e89881, 0xdcbbe7badc48614e, 0xd7ca80ab40086e92}},
    {"binomial, nearly all", {0, 0xe968a98485da2db3, 0}},
    {"integers", {0xcee1282c4656a8de, 0x222cd87152ce0ff6, 0x5b24c81752e5cae9}},
    {"integers, often rejected", {0, 0x26dc02c662f04b15, 0x1fcef5028b4e71f4}},
    {"integers, wide", {0, 0xb28958015c794b95, 0}},
    {"choice", {0x2acd0027b5495d28, 0xa357acb10d6ec2f0, 0xcdc3d96eb953a261}},
    {"gaussian each", {0xe574c1504d1baa33, 0xffc738bbe2c03ce4, 0}},
    {"gamma each", {0xc2a16228fd3cf485, 0x32306c5737b0ddba, 0}},
    {"beta each", {0xd318a6bf7d0b26e1, 0x9664ff6739ad25d7, 0}},
    {"uniform each", {0xbbbc1783cf9bf428, 0x5a792dcb032933ba, 0}},
    {"lognormal each", {0xf9975e690adb8170, 0xd78daab7767bb033, 0}},
    {"exponential each", {0xc18b31bcd2fb470c, 0x9db0a3f0d37c8466, 0}},
    {"log-gamma each", {0xcac826aee4ac3865, 0xe00a065c309fd6db, 0}},
    {"chi-square each", {0xa1500ffd3a2fd3a0, 0x5ae09b779b41a6e5, 0}},
    {"student t each", {0xb170911c0f8ddd68, 0xfa44a72c22996f6f, 0}},
    {"integers each", {0xea45e938458873eb, 0xde63d55655bda4b4, 0x37b9d1be0cbb31f8}},
    {"poisson each", {0x7411d4801a1971ab, 0x458b05ff785b719d, 0xeee82a1e0720a36d}},
    {"binomial each", {0x0a3bb98ce0413494, 0xd644b33e30ebfa27, 0x76c05e14d546a7db}},
    {"bernoulli each", {0x5371e3038203bdb1, 0x785bba1ec148dc69, 0x8a4acf94c9a3dc3c}},
    {"truncated_gaussian", {0x7e326bbb9f98a17b, 0x40043cfb2868b74d, 0}},
    {"truncated_gaussian each", {0x2bcecc6c7c489c1f, 0x857cc2727384a4cb, 0}},
    {"rayleigh", {0x8e4bd40e5bfbaaf8, 0x7572c6daedb82002, 0}},
    {"rayleigh each", {0xba46d891f35d06e2, 0x2d4d8f6c1af2d8f9, 0}},
    {"binarize", {0x6007dc8b16496be6, 0x830e5d4c863f308e, 0x396e1db311db845c}},
    {"noise", {0x82ff5dd31a88cf0b, 0x8c41c30d8a1c7bae, 0}},
    {"dropout", {0x6b8bd41c296fe169, 0x061f6c44d7073d8a, 0}},
};

#endif
