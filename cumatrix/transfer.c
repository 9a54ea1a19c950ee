/* Data crosses between devices in chunks, each dense in host memory. A view with gaps is packed on
   its own device, and a GPU does any converting and transposing. */
#include "cumatrix/transfer.h"
#include "base/gpu.h"
#include "base/memory.h"
#include "cumatrix/elementwise/map.h"

/* A chunk that the host packs should stay in its cache. */
enum { CHUNK_BYTES = 8 << 20, HOST_CHUNK_BYTES = 1 << 20 };

/* Room for one chunk on each device that it passes; NULL where it needs none. */
typedef struct Staging {
  CuType type;
  void *source, *host, *destination;
} Staging;

static CuStatus copy_on(int device, Operand to, Operand from) {
  return map_run(device, &(MapJob){FORMULA_copy, 1, to, .in = {from}});
}

static CuStatus copy_and_wait(int gpu, void *to, const void *from, size_t bytes) {
  TRY(gpu_enter(gpu));
  TRY(gpu_copy(to, from, bytes));
  return gpu_wait();
}

static CuStatus transfer_chunk(Operand to, int to_device, Operand from, int from_device,
                               const Staging *staging) {
  bool from_host = from_device == CUMATRIX_HOST, to_host = to_device == CUMATRIX_HOST;
  void *source = from_host ? staging->host : staging->source;
  void *destination = to_host ? staging->host : staging->destination;
  void *sent = source ? source : from.data, *received = destination ? destination : to.data;
  void *on_host = from_host ? sent : to_host ? received : staging->host;
  size_t bytes = (size_t)(to.rows * to.cols * element_bytes(staging->type));
  if (source)
    TRY(copy_on(from_device, dense_operand(sent, to.rows, to.cols, staging->type), from));
  if (!from_host)
    TRY(copy_and_wait(from_device, on_host, sent, bytes));
  if (!to_host)
    TRY(copy_and_wait(to_device, received, on_host, bytes));
  if (destination)
    TRY(copy_on(to_device, to, dense_operand(received, to.rows, to.cols, staging->type)));
  return CUMATRIX_OK;
}

static CuStatus allocate_staging(int device, bool needed, size_t bytes, void **buffer) {
  if (device != CUMATRIX_HOST) {
    TRY(gpu_enter(device));
    TRY(gpu_refuse_capture("a copy between devices must wait for the GPU"));
  }
  return needed ? memory_allocate(device, bytes, buffer) : CUMATRIX_OK;
}

static CuStatus transfer_in_chunks(Operand to, int to_device, Operand from, int from_device,
                                   Staging *staging) {
  bool from_host = from_device == CUMATRIX_HOST, to_host = to_device == CUMATRIX_HOST;
  bool packs = from.type != staging->type || !is_dense(from);
  bool unpacks = to.type != staging->type || !is_dense(to);
  bool stages_on_host = from_host ? packs : to_host ? unpacks : true;
  int64_t most_bytes = stages_on_host     ? HOST_CHUNK_BYTES
                       : packs || unpacks ? CHUNK_BYTES
                                          : INT64_MAX;
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the type has been checked
  int64_t size = most_bytes / element_bytes(staging->type);
  int64_t cols = smaller(to.cols, size), rows = smaller(to.rows, size / cols);
  size_t bytes = (size_t)(rows * cols * element_bytes(staging->type));
  TRY(allocate_staging(from_device, packs && !from_host, bytes, &staging->source));
  TRY(allocate_staging(to_device, unpacks && !to_host, bytes, &staging->destination));
  TRY(allocate_staging(CUMATRIX_HOST, stages_on_host, bytes, &staging->host));
  for (int64_t r = 0; r < to.rows; r += rows)
    for (int64_t c = 0; c < to.cols; c += cols) {
      Region chunk = {r, smaller(rows, to.rows - r), c, smaller(cols, to.cols - c)};
      TRY(transfer_chunk(operand_block(to, chunk), to_device, operand_block(from, chunk),
                         from_device, staging));
    }
  return CUMATRIX_OK;
}

CuStatus transfer(Operand to, int to_device, Operand from, int from_device) {
  if (to.rows == 0 || to.cols == 0)
    return CUMATRIX_OK;
  if (to_device == from_device)
    return to.data == from.data ? CUMATRIX_OK : copy_on(to_device, to, from);
  Operand host_side = to_device == CUMATRIX_HOST ? to : from;
  if (host_side.col_step > host_side.row_step && host_side.row_step > 0) {
    to = transposed(to);
    from = transposed(from);
  }
  Staging staging = {.type = host_side.type};
  CuStatus status = transfer_in_chunks(to, to_device, from, from_device, &staging);
  memory_release(from_device, staging.source);
  memory_release(CUMATRIX_HOST, staging.host);
  memory_release(to_device, staging.destination);
  return status;
}
