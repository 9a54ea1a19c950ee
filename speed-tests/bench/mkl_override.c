/* Loaded before MKL, this makes it take on any processor the paths that it keeps for Intel's. */

typedef int CpuTest(void);
CpuTest *mkl_serv_get_cpu_true(void);
int mkl_serv_intel_cpu_true(void);

/* Stays 0 if MKL chose its paths without asking. */
int mkl_override_calls;

/* Older releases call this one directly. */
int mkl_serv_intel_cpu_true(void) {
  mkl_override_calls++;
  return 1;
}

CpuTest *mkl_serv_get_cpu_true(void) {
  return mkl_serv_intel_cpu_true;
}
