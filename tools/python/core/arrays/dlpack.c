/* Imports other frameworks' arrays, and exports ours, by DLPack 1 or the unversioned DLPack. */
#include "arrays/arrays.h"

/* These four structs are DLPack's binary interface. */

typedef struct Tensor {
  void *data;
  int32_t device_type, device_id, ndim;
  uint8_t type_code, type_bits;
  uint16_t type_lanes;
  int64_t *shape, *strides; /* strides count elements; NULL means packed */
  uint64_t byte_offset;
} Tensor;

typedef struct Unversioned {
  Tensor tensor;
  void *owner;
  void (*deleter)(struct Unversioned *self);
} Unversioned;

typedef struct Versioned {
  uint32_t major, minor;
  void *owner;
  void (*deleter)(struct Versioned *self);
  uint64_t flags;
  Tensor tensor;
} Versioned;

typedef struct ExchangeTable {
  uint32_t major, minor;
  void *older_table, *allocate, *export_owned, *import_owned;
  int (*describe)(void *object, Tensor *tensor); /* may be NULL */
  int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} ExchangeTable;

enum { READ_ONLY = 1, IS_COPY = 2 };
enum { CPU = 1, CUDA = 2, CUDA_PINNED = 3, CUDA_MANAGED = 13 };
enum { SIGNED = 0, UNSIGNED = 1, FLOATING = 2, BRAIN_FLOATING = 4, BOOLEAN = 6 };

static const struct {
  int number;
  uint8_t code, bits;
} types[] = {
    {NPY_FLOAT32, FLOATING, 32}, {NPY_FLOAT64, FLOATING, 64},   {NPY_FLOAT16, FLOATING, 16},
    {NPY_INT32, SIGNED, 32},     {NPY_INT64, SIGNED, 64},       {NPY_INT16, SIGNED, 16},
    {NPY_INT8, SIGNED, 8},       {NPY_UINT32, UNSIGNED, 32},    {NPY_UINT64, UNSIGNED, 64},
    {NPY_UINT16, UNSIGNED, 16},  {NPY_UINT8, UNSIGNED, 8},      {NPY_BOOL, BOOLEAN, 8},
    {NPY_LONGLONG, SIGNED, 64},  {NPY_ULONGLONG, UNSIGNED, 64}, {NPY_VOID, BRAIN_FLOATING, 16}};

static const char unversioned_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static PyArray_Descr *dtype_of(const Tensor *tensor) {
  for (size_t i = 0; i < Py_ARRAY_LENGTH(types) && tensor->type_lanes == 1; i++)
    if (types[i].code == tensor->type_code && types[i].bits == tensor->type_bits)
      return types[i].number == NPY_VOID ? bfloat16_dtype : builtin_dtype(types[i].number);
  return NULL;
}

static void set_packed_strides(int ndim, const int64_t *shape, int64_t *strides) {
  for (int axis = ndim - 1; axis >= 0; axis--)
    strides[axis] = axis == ndim - 1 ? 1 : strides[axis + 1] * shape[axis + 1];
}

/* CuPy divides a stride in bytes as if it had no sign. */
static int64_t signed_stride(const Tensor *tensor, int axis) {
  const int64_t stride = tensor->strides[axis], bytes = tensor->type_bits / 8;
  return stride > INT64_MAX / 16 && bytes > 0
             ? (int64_t)((uint64_t)stride * (uint64_t)bytes) / bytes
             : stride;
}

static bool read_tensor(const Tensor *tensor, Array *array) {
  bool on_host = tensor->device_type == CPU || tensor->device_type == CUDA_PINNED;
  bool on_gpu = tensor->device_type == CUDA || tensor->device_type == CUDA_MANAGED;
  if (!(on_host || on_gpu) || tensor->ndim > NPY_MAXDIMS)
    return false;
  array->data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
  array->dtype = dtype_of(tensor);
  array->device = on_host ? CUMATRIX_HOST : tensor->device_id;
  array->shape.ndim = tensor->ndim;
  array->stream = on_host ? 0 : ANY_STREAM;
  array->on_current_stream = false;
  array->writable = true;
  for (int axis = 0; axis < tensor->ndim; axis++) {
    array->shape.lengths[axis] = tensor->shape[axis];
    array->strides[axis] = tensor->strides ? signed_stride(tensor, axis) : 0;
  }
  if (!tensor->strides)
    set_packed_strides(array->shape.ndim, array->shape.lengths, array->strides);
  return true;
}

/* The capsule is not consumed, so it keeps the elements alive and releases them when it dies. */
bool read_capsule(PyObject *capsule, Array *array) {
  if (PyCapsule_IsValid(capsule, versioned_name)) {
    const Versioned *versioned = PyCapsule_GetPointer(capsule, versioned_name);
    if (versioned->major == 1 && read_tensor(&versioned->tensor, array)) {
      array->writable = !(versioned->flags & (READ_ONLY | IS_COPY));
      return true;
    }
  } else if (PyCapsule_IsValid(capsule, unversioned_name)) {
    if (read_tensor(PyCapsule_GetPointer(capsule, unversioned_name), array)) {
      array->writable = false; /* it has no flags, so it cannot say */
      return true;
    }
  }
  PyErr_SetString(PyExc_BufferError, "the array's DLPack version, device or rank is not supported");
  return false;
}

static const ExchangeTable *table_of(PyObject *object) {
  static PyObject *key;
  PyObject *capsule = attribute((PyObject *)Py_TYPE(object), "__dlpack_c_exchange_api__", &key);
  const ExchangeTable *table =
      capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
  Py_XDECREF(capsule);
  return table && table->major == 1 && table->describe ? table : NULL;
}

static bool is_false(PyObject *result) {
  Py_XDECREF(result);
  return result == Py_False;
}

/* The table cannot say that an array is read-only, needs a gradient, or is stored with its signs
   flipped. So it serves only PyTorch's tensors, which are never read-only and can be asked the
   rest. */
static bool is_plain_tensor(PyObject *object) {
  static PyObject *gradient_key, *negated_key;
  if (!is_false(attribute(object, "requires_grad", &gradient_key)))
    return false;
  PyObject *is_negated = attribute(object, "is_neg", &negated_key);
  bool plain = is_negated && is_false(PyObject_CallNoArgs(is_negated));
  Py_XDECREF(is_negated);
  return plain;
}

bool read_through_table(PyObject *object, Array *array) {
  const ExchangeTable *table = table_of(object);
  Tensor tensor;
  void *stream = NULL;
  if (table && is_plain_tensor(object) && table->describe(object, &tensor) == 0 && tensor.data &&
      read_tensor(&tensor, array) &&
      (array->device == CUMATRIX_HOST ||
       table->current_stream(tensor.device_type, tensor.device_id, &stream) == 0)) {
    array->stream = (intptr_t)stream;
    array->on_current_stream = true;
    return true;
  }
  PyErr_Clear();
  return false;
}

/* One allocation holds all that a consumer sees. */
typedef struct Export {
  union {
    Versioned versioned;
    Unversioned unversioned;
  };
  int64_t shape[NPY_MAXDIMS], strides[NPY_MAXDIMS];
} Export;

/* The consumer may call from any thread, even after Python has ended. */
static void delete_export(void *exported, PyObject *owner) {
  if (Py_IsInitialized()) {
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_DECREF(owner);
    PyGILState_Release(gil);
  }
  free(exported);
}

static void delete_versioned(Versioned *self) {
  delete_export(self, self->owner);
}

static void delete_unversioned(Unversioned *self) {
  delete_export(self, self->owner);
}

/* A consumer renames the capsule, and then calls the deleter itself. */
static void delete_if_unconsumed(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, versioned_name))
    delete_versioned(PyCapsule_GetPointer(capsule, versioned_name));
  else if (PyCapsule_IsValid(capsule, unversioned_name))
    delete_unversioned(PyCapsule_GetPointer(capsule, unversioned_name));
}

static Tensor tensor_of(const Array *array, Export *exported) {
  bool on_host = array->device == CUMATRIX_HOST;
  size_t type = 0;
  while (types[type].number != array->dtype->type_num)
    type++;
  memcpy(exported->shape, array->shape.lengths, (size_t)array->shape.ndim * sizeof(int64_t));
  memcpy(exported->strides, array->strides, (size_t)array->shape.ndim * sizeof(int64_t));
  return (Tensor){.data = array->data,
                  .device_type = on_host ? CPU : CUDA,
                  .device_id = on_host ? 0 : array->device,
                  .ndim = array->shape.ndim,
                  .type_code = types[type].code,
                  .type_bits = types[type].bits,
                  .type_lanes = 1,
                  .shape = exported->shape,
                  .strides = exported->strides};
}

/* The view, which is one of a Matrix, keeps the elements alive. */
PyObject *make_capsule(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *owner;
  Array array;
  int versioned, is_copy;
  if (!PyArg_ParseTuple(arguments, "Opp", &owner, &versioned, &is_copy) ||
      !parse_view(owner, &array))
    return NULL;
  Export *exported = malloc(sizeof *exported);
  if (!exported)
    return PyErr_NoMemory();
  Tensor tensor = tensor_of(&array, exported);
  PyObject *capsule =
      PyCapsule_New(exported, versioned ? versioned_name : unversioned_name, delete_if_unconsumed);
  if (!capsule) {
    free(exported);
    return NULL;
  }
  Py_INCREF(owner);
  if (versioned)
    exported->versioned = (Versioned){1, 0, owner, delete_versioned, is_copy ? IS_COPY : 0, tensor};
  else
    exported->unversioned = (Unversioned){tensor, owner, delete_unversioned};
  return capsule;
}
