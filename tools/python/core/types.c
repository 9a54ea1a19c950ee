/* NumPy's types and arrays, as the library's types and matrices. */
#include "core.h"

PyArray_Descr *bfloat16_dtype;

bool is_bfloat16(const PyArray_Descr *dtype) {
  if (!PyDataType_ISUSERDEF(dtype))
    return dtype == bfloat16_dtype;
  static PyObject *key;
  PyObject *name = attribute((PyObject *)dtype->typeobj, "__name__", &key);
  bool found = name && PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0;
  Py_XDECREF(name);
  return found;
}

static bool find_storage_type(const PyArray_Descr *dtype, CuType *type) {
  static const struct {
    int number;
    CuType type;
  } types[] = {{NPY_FLOAT64, CUMATRIX_DOUBLE},  {NPY_FLOAT32, CUMATRIX_FLOAT},
               {NPY_LONG, CUMATRIX_INT64},      {NPY_INT32, CUMATRIX_INT32},
               {NPY_FLOAT16, CUMATRIX_FLOAT16}, {NPY_UINT8, CUMATRIX_UINT8},
               {NPY_BOOL, CUMATRIX_UINT8},      {NPY_LONGLONG, CUMATRIX_INT64},
               {NPY_ULONG, CUMATRIX_INT64},     {NPY_ULONGLONG, CUMATRIX_INT64}};
  *type = CUMATRIX_BFLOAT16;
  if (!dtype || !PyDataType_ISNOTSWAPPED(dtype))
    return false;
  for (size_t i = 0; i < Py_ARRAY_LENGTH(types); i++)
    if (types[i].number == dtype->type_num) {
      *type = types[i].type;
      return true;
    }
  return is_bfloat16(dtype);
}

bool library_type(const PyArray_Descr *dtype, CuType *type) {
  return find_storage_type(dtype, type) && !is_uint64(dtype);
}

bool storage_type(const PyArray_Descr *dtype, CuType *type) {
  return find_storage_type(dtype, type) ||
         RAISE(PyExc_TypeError,
               "the dtype is %S; it must be float32, float64, float16, bfloat16, int32, int64 or "
               "uint8",
               dtype);
}

PyArray_Descr *parse_dtype(PyObject *given) {
  /* NumPy knows that name only once ml_dtypes has been imported. */
  const bool names_bfloat16 =
      PyUnicode_Check(given) && PyUnicode_CompareWithASCIIString(given, "bfloat16") == 0;
  PyArray_Descr *dtype;
  if (!names_bfloat16 && PyArray_DescrConverter(given, &dtype))
    return dtype;
  PyErr_Clear();
  return (PyArray_Descr *)CALL_PYTHON("dtype_of", "(O)", given);
}

bool check_result_type(bool discrete, const PyArray_Descr *dtype) {
  if (PyDataType_ISBOOL(dtype) || is_uint64(dtype))
    return RAISE(PyExc_TypeError, "the dtype is %S, which is only for integers%s", dtype,
                 is_uint64(dtype) ? "" : " and bernoulli");
  return discrete || !PyDataType_ISINTEGER(dtype) ||
         RAISE(PyExc_TypeError, "the dtype is %S; these values need a floating-point one", dtype);
}

static bool matrix_of_ndarray(PyArrayObject *array, CuMatrix *matrix) {
  CuType type;
  if (!PyArray_ISCARRAY_RO(array))
    return RAISE(PyExc_ValueError, "a packed array is needed");
  if (!storage_type(PyArray_DESCR(array), &type))
    return false;
  int64_t rows = 1, cols = 1;
  for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
    rows *= cols;
    cols = PyArray_DIM(array, axis);
  }
  *matrix = cu_matrix_wrap(PyArray_DATA(array), rows, cols, cols, type, CUMATRIX_HOST);
  return true;
}

bool parse_typed_matrix(PyObject *object, CuMatrix *matrix, const PyArray_Descr **dtype) {
  if (PyArray_Check(object)) {
    *dtype = PyArray_DESCR((PyArrayObject *)object);
    return matrix_of_ndarray((PyArrayObject *)object, matrix);
  }
  PyObject *address;
  long long rows, cols, stride;
  CuType type;
  int device;
  if (!PyArg_ParseTuple(object, "O!LLLO!i", &PyLong_Type, &address, &rows, &cols, &stride,
                        &PyArrayDescr_Type, dtype, &device) ||
      !storage_type(*dtype, &type))
    return false;
  *matrix = cu_matrix_wrap(PyLong_AsVoidPtr(address), rows, cols, stride, type, device);
  return true;
}

int parse_matrix(PyObject *object, void *matrix) {
  const PyArray_Descr *dtype;
  return parse_typed_matrix(object, matrix, &dtype);
}
