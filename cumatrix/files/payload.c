#include "cumatrix/files/payload.h"
#include "base/integers.h"
#include "cumatrix/files/runs.h"
#include <string.h>

enum { CHUNK = 1024, TRANSPOSE_ROWS = 64 };

static int64_t bytes_before_elements(const Layout *layout) {
  return layout->encoding == QUARTILE_CODE8 ? QUARTILE_BYTES * layout->cols : 0;
}

CuStatus payload_in_file(Payload *payload, const Layout *layout, Input *in) {
  int64_t count;
  if (layout->rows < 0 || layout->cols < 0 ||
      __builtin_mul_overflow(layout->rows, layout->cols, &count) || count > INT64_MAX / 32)
    return input_error(in, "the header gives the impossible size %" PRId64 " x %" PRId64,
                       layout->rows, layout->cols);
  int64_t bytes = bytes_before_elements(layout) + count * encodings[layout->encoding].bytes;
  if (in->size != UNKNOWN && bytes > in->size - input_offset(in))
    return input_error(in,
                       "the file is cut short: %" PRId64 " x %" PRId64 " needs %" PRId64
                       " bytes, but %" PRId64 " are left",
                       layout->rows, layout->cols, bytes, in->size - input_offset(in));
  payload->layout = *layout;
  payload->window = (Window){0, layout->rows, 0, layout->cols};
  payload->delivered = 0;
  payload->source = in;
  payload->start = input_offset(in);
  payload->bytes = bytes;
  return CUMATRIX_OK;
}

CuStatus payload_in_spool(Payload *payload, const Layout *layout, const char *name) {
  TRY(spool_replay(&payload->spool, name, &payload->replay));
  return payload_in_file(payload, layout, &payload->replay);
}

static CuStatus load_into_memory(Payload *payload) {
  if (payload->source == &payload->replay)
    return CUMATRIX_OK;
  payload->spool.may_spill = false;
  TRY(spool_append(&payload->spool, payload->source, payload->bytes));
  TRY(spool_replay(&payload->spool, payload->source->name, &payload->replay));
  payload->source = &payload->replay;
  payload->start = 0;
  return CUMATRIX_OK;
}

/* Replaces a column-major payload with a row-major one in memory. Quartile codes become floats. */
static CuStatus transpose(Payload *payload) {
  TRY(load_into_memory(payload));
  Layout *layout = &payload->layout;
  bool is_coded = layout->encoding == QUARTILE_CODE8;
  int64_t size = encodings[layout->encoding].bytes, new_size = is_coded ? (int)sizeof(float) : size;
  Spool transposed = {0};
  TRY(spool_reserve(&transposed, layout->rows * layout->cols * new_size));
  payload->bytes = transposed.held = layout->rows * layout->cols * new_size;
  const char *headers = payload->spool.data, *elements = headers + bytes_before_elements(layout);
  for (int64_t row = 0; row < layout->rows; row += TRANSPOSE_ROWS) {
    int64_t rows = smaller(layout->rows - row, TRANSPOSE_ROWS);
    for (int64_t col = 0; col < layout->cols; col++) {
      const char *from = elements + (col * layout->rows + row) * size;
      void *to = transposed.data + (row * layout->cols + col) * new_size;
      if (is_coded)
        decode_quartile_codes(layout, headers + col * QUARTILE_BYTES, (const uint8_t *)from, rows,
                              to, layout->cols);
      else
        for (int64_t i = 0; i < rows; i++)
          memcpy((char *)to + i * layout->cols * size, from + i * size, (size_t)size);
    }
  }
  spool_free(&payload->spool);
  payload->spool = transposed;
  layout->by_column = false;
  layout->encoding = is_coded ? FLOAT32 : layout->encoding;
  return spool_replay(&payload->spool, payload->replay.name, &payload->replay);
}

/* Reads the window's next elements as they are stored, but in this machine's byte order. */
static CuStatus fetch(Payload *payload, char *to, int size, int64_t count) {
  const Window *window = &payload->window;
  for (int64_t done = 0, run; done < count; done += run, payload->delivered += run) {
    int64_t row = payload->delivered / window->cols, col = payload->delivered % window->cols;
    int64_t index = (window->row + row) * payload->layout.cols + window->col + col;
    run = smaller(count - done, window->cols < payload->layout.cols ? window->cols - col : count);
    TRY(input_seek(payload->source, payload->start + index * size));
    TRY(input_read(payload->source, to + done * size, run * size));
  }
  for (int64_t i = 0; payload->layout.swapped && i < count; i++, to += size)
    for (int low = 0, high = size - 1; low < high; low++, high--) {
      char byte = to[low];
      to[low] = to[high];
      to[high] = byte;
    }
  return CUMATRIX_OK;
}

static CuStatus read_run(void *context, void *elements, CuType type, int64_t count) {
  Payload *payload = context;
  const Layout *layout = &payload->layout;
  if (layout->by_column)
    TRY(transpose(payload));
  int size = encodings[layout->encoding].bytes;
  if (layout->encoding == encoding_of(type))
    return fetch(payload, elements, size, count);
  for (int64_t done = 0; done < count; done += CHUNK) {
    double stored[CHUNK], values[CHUNK];
    int64_t part = smaller(CHUNK, count - done);
    TRY(fetch(payload, (char *)stored, size, part));
    TRY(decode_elements(layout, payload->source, stored, part, values));
    TRY(store_elements(payload->source, values, part, (char *)elements + done * element_bytes(type),
                       type));
  }
  return CUMATRIX_OK;
}

/* Of the encodings, only Kaldi's integer vectors have bytes that can be wrong. */
CuStatus payload_verify(Payload *payload) {
  if (payload->source->size == UNKNOWN)
    TRY(load_into_memory(payload));
  int64_t count = payload->layout.encoding == TAGGED_INT32 ? payload->window.cols : 0;
  for (int32_t unused[CHUNK]; payload->delivered < count;)
    TRY(read_run(payload, unused, CUMATRIX_INT32, smaller(CHUNK, count - payload->delivered)));
  payload->delivered = 0;
  return CUMATRIX_OK;
}

CuStatus payload_read(Payload *payload, const CuMatrix *x) {
  return for_each_run(x, TASK_FILLS, read_run, payload);
}

CuStatus payload_finish(Payload *payload) {
  Input *source = payload->source;
  payload->source = NULL;
  spool_clear(&payload->spool);
  if (!source || source == &payload->replay)
    return CUMATRIX_OK;
  return input_seek(source, payload->start + payload->bytes);
}
