/* mpirun -n 3 mpi-fill [ROWS COLS [SEED]]

   The ranks form a grid, and each fills its block of one global gamma matrix, on a GPU or the host.
   One reduction brings the moments together. What is printed does not depend on the number of ranks
   or their devices. */
#include <cumatrix/cumatrix.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Merging rounds, so its order must not depend on the ranks. The matrix is cut into so many tiles
   each way, each summarised whole by one rank, and the tiles are merged in order. */
enum { CUTS = 32, TILES = CUTS * CUTS };

typedef struct Summary {
  CuMoments moments;
  uint64_t checksum; /* of the elements' bits and places */
} Summary;

static void stop(const char *why) {
  fprintf(stderr, "mpi-fill: %s\n", why);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check(CuStatus status) {
  if (status != CUMATRIX_OK)
    stop(cu_last_error());
}

/* The ranks of a node take its GPUs in turn. $CUMATRIX_GPU may say otherwise. */
static void select_device(void) {
  MPI_Comm node;
  int local_rank;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local_rank);
  MPI_Comm_free(&node);
  const char *mode = getenv("CUMATRIX_GPU");
  bool any_gpu = !mode || strcmp(mode, "optional") == 0 || strcmp(mode, "yes") == 0;
  char index[16];
  snprintf(index, sizeof index, "%d",
           any_gpu && cu_device_count() ? local_rank % cu_device_count() : 0);
  if (!any_gpu || cu_device_select(index) != CUMATRIX_OK)
    check(cu_device_select(NULL));
}

static uint64_t checksum(const CuMatrix *x, CuBlock block) {
  CuMatrix copy;
  check(cu_matrix_init_on(&copy, x->rows, x->cols, x->type, CUMATRIX_PACKED, CUMATRIX_HOST));
  check(cu_copy(&copy, x));
  uint64_t sum = 0;
  for (int64_t i = 0; i < x->rows * x->cols; i++) {
    uint32_t bits;
    memcpy(&bits, (float *)copy.data + i, sizeof bits);
    int64_t place = (block.row + i / x->cols) * block.whole_cols + block.col + i % x->cols;
    sum += bits * (2 * (uint64_t)place + 1);
  }
  cu_matrix_free(&copy);
  return sum;
}

static Summary merge(Summary a, Summary b) {
  return (Summary){cu_moments_merge(a.moments, b.moments), a.checksum + b.checksum};
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void merge_each(void *in, void *in_out, int *count, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *count; i++)
    ((Summary *)in_out)[i] = merge(((Summary *)in)[i], ((Summary *)in_out)[i]);
}

/* Each tile is empty on all ranks but one, so this reduction loses no bit. */
static void reduce(const Summary *own, Summary *all) {
  MPI_Datatype type;
  MPI_Op operation;
  MPI_Type_contiguous(sizeof(Summary), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(merge_each, true, &operation);
  MPI_Reduce(own, all, TILES, type, operation, 0, MPI_COMM_WORLD);
  MPI_Op_free(&operation);
  MPI_Type_free(&type);
}

/* Some tiles in a line, and the rows or columns that they cover. */
typedef struct Range {
  int first_tile, end_tile;
  int64_t start, count;
} Range;

static Range tiles_of(int64_t length, int first, int end) {
  int64_t start = length * first / CUTS;
  return (Range){first, end, start, length * end / CUTS - start};
}

static Range share_of(int64_t length, int index, int shares) {
  return tiles_of(length, CUTS * index / shares, CUTS * (index + 1) / shares);
}

static void fill_own_block(int64_t rows, int64_t cols, uint64_t seed, int rank, int ranks,
                           Summary *tiles) {
  int grid[2] = {0, 0};
  MPI_Dims_create(ranks, 2, grid);
  Range down = share_of(rows, rank / grid[1], grid[0]);
  Range across = share_of(cols, rank % grid[1], grid[1]);

  CuMatrix own;
  check(cu_matrix_init(&own, down.count, across.count, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  CuRand rng = cu_rand_seed(seed);
  CuArgument shape_and_scale[] = {{.number = 2}, {.number = 2}};
  check(cu_rand_fill_block(&rng, &own, (CuBlock){down.start, across.start, rows, cols},
                           cu_distribution_named("gamma"), shape_and_scale));

  for (int i = down.first_tile; i < down.end_tile; i++)
    for (int j = across.first_tile; j < across.end_tile; j++) {
      Range r = tiles_of(rows, i, i + 1), c = tiles_of(cols, j, j + 1);
      CuMatrix tile =
          cu_matrix_range(&own, r.start - down.start, r.count, c.start - across.start, c.count);
      check(cu_moments(&tile, &tiles[i * CUTS + j].moments));
      tiles[i * CUTS + j].checksum = checksum(&tile, (CuBlock){r.start, c.start, rows, cols});
    }
  cu_matrix_free(&own);
}

static int64_t argument(int argc, char **argv, int index, int64_t otherwise) {
  if (index >= argc)
    return otherwise;
  char *end;
  int64_t value = strtoll(argv[index], &end, 10);
  if (end == argv[index] || *end || value < 0 || value > INT32_MAX)
    stop("the arguments are ROWS COLS SEED, each from 0 to 2147483647");
  return value;
}

int main(int argc, char **argv) {
  int rank, ranks, threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  select_device();

  static Summary own[TILES], all[TILES];
  fill_own_block(argument(argc, argv, 1, 10000), argument(argc, argv, 2, 1001),
                 (uint64_t)argument(argc, argv, 3, 1), rank, ranks, own);
  reduce(own, all);

  if (rank == 0) {
    Summary whole = all[0];
    for (int tile = 1; tile < TILES; tile++)
      whole = merge(whole, all[tile]);
    const CuMoments *m = &whole.moments;
    printf("count    %" PRId64 "\nmean     %.17g\nstd-dev  %.17g\nmin      %.17g\nmax      %.17g\n",
           m->count, m->mean, m->stddev, m->min, m->max);
    printf("checksum %" PRIu64 "\n", whole.checksum);
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
}
