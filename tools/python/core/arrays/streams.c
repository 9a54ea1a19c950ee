/* CUDA's streams, as integers. */
#include "core.h"

intptr_t swap_stream(intptr_t stream) {
  intptr_t previous = (intptr_t)cu_device_stream();
  if (stream != previous)
    cu_device_set_stream((void *)stream); // NOLINT(performance-no-int-to-ptr)
  return previous;
}

bool wait_for(int device, intptr_t stream) {
  intptr_t previous = swap_stream(stream == ANY_STREAM ? 0 : stream);
  PyThreadState *released = PyEval_SaveThread();
  CuVector empty; /* only a GPU that the library has used is waited for */
  CuStatus status = cu_vector_init_on(&empty, 0, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED, device);
  cu_vector_free(&empty);
  if (status == CUMATRIX_OK)
    status = cu_device_synchronize_all();
  swap_stream(previous);
  return succeeded(retake_gil(released, status));
}
