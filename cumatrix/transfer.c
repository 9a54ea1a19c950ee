/* Data crosses between devices in pieces, each one run of host memory. A view with gaps is packed
   on its own side, and a GPU does any converting and transposing. */
#include "cumatrix/transfer.h"
#include "base/gpu.h"
#include "base/integers.h"
#include "base/memory.h"
#include "cumatrix/elementwise/map.h"

/* A piece that the host packs should stay in its cache. */
enum { PIECE_BYTES = 8 << 20, HOST_PIECE_BYTES = 1 << 20 };

/* Scratch for one piece on each device that it passes; NULL where the piece needs none. */
typedef struct Stages {
  CuType type;
  void *source, *host, *destination;
} Stages;

static CuStatus copy_on(int device, Operand to, Operand from, int64_t rows, int64_t cols) {
  return map_run(device, &(MapJob){FORMULA_copy, 1, rows, cols, to, .in = {from}});
}

static CuStatus cross(int gpu, void *to, const void *from, size_t bytes) {
  TRY(gpu_enter(gpu));
  TRY(gpu_copy(to, from, bytes));
  return gpu_wait();
}

static CuStatus transfer_piece(const Transfer *piece, const Stages *stages) {
  bool from_host = piece->from_device == CUMATRIX_HOST, to_host = piece->to_device == CUMATRIX_HOST;
  void *source = from_host ? stages->host : stages->source;
  void *destination = to_host ? stages->host : stages->destination;
  Operand sent =
      dense_operand(source ? source : piece->from.data, piece->rows, piece->cols, stages->type);
  Operand received = dense_operand(destination ? destination : piece->to.data, piece->rows,
                                   piece->cols, stages->type);
  void *on_host = from_host ? sent.data : to_host ? received.data : stages->host;
  size_t bytes = (size_t)(piece->rows * piece->cols * element_bytes(stages->type));
  if (source)
    TRY(copy_on(piece->from_device, sent, piece->from, piece->rows, piece->cols));
  if (!from_host)
    TRY(cross(piece->from_device, on_host, sent.data, bytes));
  if (!to_host)
    TRY(cross(piece->to_device, received.data, on_host, bytes));
  return destination ? copy_on(piece->to_device, piece->to, received, piece->rows, piece->cols)
                     : CUMATRIX_OK;
}

static CuStatus allocate_stage(int device, bool needed, size_t bytes, void **stage) {
  if (device != CUMATRIX_HOST) {
    TRY(gpu_enter(device));
    TRY(gpu_refuse_capture("a copy between devices must wait for the GPU"));
  }
  return needed ? memory_allocate(device, bytes, stage) : CUMATRIX_OK;
}

static CuStatus transfer_in_pieces(const Transfer *whole, Stages *stages) {
  bool from_host = whole->from_device == CUMATRIX_HOST, to_host = whole->to_device == CUMATRIX_HOST;
  bool packs = whole->from.type != stages->type || !is_dense(whole->from);
  bool unpacks = whole->to.type != stages->type || !is_dense(whole->to);
  bool stages_on_host = from_host ? packs : to_host ? unpacks : true;
  int64_t most_bytes = stages_on_host     ? HOST_PIECE_BYTES
                       : packs || unpacks ? PIECE_BYTES
                                          : INT64_MAX;
  int64_t size = most_bytes / element_bytes(stages->type);
  int64_t cols = smaller(whole->cols, size), rows = smaller(whole->rows, size / cols);
  size_t bytes = (size_t)(rows * cols * element_bytes(stages->type));
  TRY(allocate_stage(whole->from_device, packs && !from_host, bytes, &stages->source));
  TRY(allocate_stage(whole->to_device, unpacks && !to_host, bytes, &stages->destination));
  TRY(allocate_stage(CUMATRIX_HOST, stages_on_host, bytes, &stages->host));
  for (int64_t r = 0; r < whole->rows; r += rows)
    for (int64_t c = 0; c < whole->cols; c += cols) {
      Transfer piece = *whole;
      piece.rows = smaller(rows, whole->rows - r);
      piece.cols = smaller(cols, whole->cols - c);
      piece.to = operand_block(whole->to, (Region){r, piece.rows, c, piece.cols});
      piece.from = operand_block(whole->from, (Region){r, piece.rows, c, piece.cols});
      TRY(transfer_piece(&piece, stages));
    }
  return CUMATRIX_OK;
}

CuStatus transfer_run(Transfer transfer) {
  if (transfer.to_device == transfer.from_device)
    return copy_on(transfer.to_device, transfer.to, transfer.from, transfer.rows, transfer.cols);
  if (transfer.rows == 0 || transfer.cols == 0)
    return CUMATRIX_OK;
  Operand host_side = transfer.to_device == CUMATRIX_HOST ? transfer.to : transfer.from;
  if (host_side.col_step > host_side.row_step && host_side.row_step > 0)
    transfer = (Transfer){transfer.cols,           transfer.rows,
                          transposed(transfer.to), transposed(transfer.from),
                          transfer.to_device,      transfer.from_device};
  Stages stages = {.type = host_side.type};
  CuStatus status = transfer_in_pieces(&transfer, &stages);
  memory_release(transfer.from_device, stages.source);
  memory_release(CUMATRIX_HOST, stages.host);
  memory_release(transfer.to_device, stages.destination);
  return status;
}

CuStatus bring_to_device(const CuMatrix *m, int device, CuMatrix *near) {
  *near = *m;
  near->owner = false;
  if (m->device == device)
    return CUMATRIX_OK;
  TRY(cu_matrix_init_on(near, m->rows, m->cols, m->type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED,
                        device));
  CuStatus status = transfer_run(
      (Transfer){m->rows, m->cols, operand_of(near), operand_of(m), device, m->device});
  if (status != CUMATRIX_OK)
    cu_matrix_free(near);
  return status;
}
