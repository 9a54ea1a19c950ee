#include "cumatrix/files/payload.h"
#include "base/integers.h"
#include "cumatrix/files/runs.h"
#include <string.h>

enum { CHUNK = 1024, BAND_ROWS = 32, BAND_ELEMENTS = 1 << 13 };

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

CuStatus payload_verify(Payload *payload) {
  return payload->source->size == UNKNOWN ? load_into_memory(payload) : CUMATRIX_OK;
}

/* A constant `size` lets the compiler turn each copy into one move. */
static inline void scatter_sized(char *to, int64_t stride, const char *from, int64_t count,
                                 int size) {
  for (int64_t i = 0; i < count; i++)
    memcpy(to + i * stride * size, from + i * size, (size_t)size);
}

static void scatter(char *to, int64_t stride, const char *from, int64_t count, int size) {
  if (size == 4)
    scatter_sized(to, stride, from, count, 4);
  else if (size == 8)
    scatter_sized(to, stride, from, count, 8);
  else
    scatter_sized(to, stride, from, count, size);
}

/* Quartile codes are decoded on their way into the band, while their column is at hand. */
static Layout fetched_layout(const Payload *payload) {
  Layout layout = payload->layout;
  if (layout.encoding == QUARTILE_CODE8)
    layout.encoding = FLOAT32;
  return layout;
}

static CuStatus transpose_band(Payload *payload, int64_t first_row, int fetched_size) {
  const Layout *layout = &payload->layout;
  const Window *window = &payload->window;
  int64_t rows = smaller(window->rows - first_row, larger(BAND_ROWS, BAND_ELEMENTS / window->cols));
  TRY(load_into_memory(payload));
  spool_clear(&payload->band);
  TRY(spool_reserve(&payload->band, rows * window->cols * fetched_size));
  payload->band.held = rows * window->cols * fetched_size;
  payload->band_row = first_row;
  const char *marks = payload->spool.data, *elements = marks + bytes_before_elements(layout);
  int size = encodings[layout->encoding].bytes;
  for (int64_t i = 0, col = window->col; i < window->cols; i++, col++) {
    const char *from = elements + (col * layout->rows + window->row + first_row) * size;
    void *to = payload->band.data + i * fetched_size;
    if (layout->encoding == QUARTILE_CODE8)
      decode_quartile_codes(layout, marks + col * QUARTILE_BYTES, (const uint8_t *)from, rows, to,
                            window->cols);
    else
      scatter(to, window->cols, from, rows, size);
  }
  return CUMATRIX_OK;
}

/* Each of these two fetches up to `*count` elements, and says how many. */

static CuStatus fetch_by_column(Payload *payload, char *to, int size, int64_t *count) {
  int64_t cols = payload->window.cols;
  int64_t offset = (payload->delivered - payload->band_row * cols) * size;
  if (payload->delivered == 0 || offset == payload->band.held) {
    TRY(transpose_band(payload, payload->delivered / cols, size));
    offset = 0;
  }
  *count = smaller(*count, (payload->band.held - offset) / size);
  memcpy(to, payload->band.data + offset, (size_t)(*count * size));
  return CUMATRIX_OK;
}

static CuStatus fetch_by_row(Payload *payload, char *to, int size, int64_t *count) {
  const Window *window = &payload->window;
  int64_t row = payload->delivered / window->cols, col = payload->delivered % window->cols;
  if (window->cols < payload->layout.cols)
    *count = smaller(*count, window->cols - col);
  int64_t index = (window->row + row) * payload->layout.cols + window->col + col;
  TRY(input_seek(payload->source, payload->start + index * size));
  return input_read(payload->source, to, *count * size);
}

static void swap_bytes(void *elements, int64_t count, int size) {
  for (int64_t i = 0; size == 2 && i < count; i++)
    ((uint16_t *)elements)[i] = __builtin_bswap16(((uint16_t *)elements)[i]);
  for (int64_t i = 0; size == 4 && i < count; i++)
    ((uint32_t *)elements)[i] = __builtin_bswap32(((uint32_t *)elements)[i]);
  for (int64_t i = 0; size == 8 && i < count; i++)
    ((uint64_t *)elements)[i] = __builtin_bswap64(((uint64_t *)elements)[i]);
}

static CuStatus fetch(Payload *payload, char *to, int size, int64_t count) {
  for (int64_t got; count > 0; count -= got, to += got * size) {
    got = count;
    TRY((payload->layout.by_column ? fetch_by_column : fetch_by_row)(payload, to, size, &got));
    payload->delivered += got;
    if (payload->layout.swapped)
      swap_bytes(to, got, size);
  }
  return CUMATRIX_OK;
}

static CuStatus read_run(void *context, void *elements, CuType type, int64_t count) {
  Payload *payload = context;
  Layout layout = fetched_layout(payload);
  int size = encodings[layout.encoding].bytes;
  if (layout.encoding == encoding_of(type))
    return fetch(payload, elements, size, count);
  for (int64_t done = 0; done < count; done += CHUNK) {
    _Alignas(double) char stored[CHUNK * sizeof(double)];
    double values[CHUNK];
    int64_t part = smaller(CHUNK, count - done);
    TRY(fetch(payload, stored, size, part));
    TRY(decode_elements(&layout, payload->source, stored, part, values));
    TRY(store_elements(payload->source, values, part, (char *)elements + done * element_bytes(type),
                       type));
  }
  return CUMATRIX_OK;
}

/* Of the encodings, only Kaldi's integer vectors have bytes that can be wrong. */
CuStatus payload_verify_contents(Payload *payload) {
  TRY(payload_verify(payload));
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

void payload_free(Payload *payload) {
  spool_free(&payload->spool);
  spool_free(&payload->band);
}
