/* Arrays that are split over MPI ranks. Link with -lskerry_mpi -lskerry. See docs/mpi.md.
 *
 * A split says how a global shape is divided. Each rank keeps its part of an array in a block,
 * which is an ordinary array: the cells that it owns, with a halo of other ranks' cells round them.
 *
 * Calls are collective unless they say that they are local: every rank of the communicator makes
 * the same ones in the same order, from one thread at a time. If a rank fails, or differs from the
 * others, the call fails on all of them with the same status and message. */
#ifndef SKERRY_MPI_H
#define SKERRY_MPI_H

/* MPI 3 dropped its C++ bindings, which would need a library of their own. */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include "skerry/convolve.h"
#include "skerry/reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What was wrong with this thread's last failed call from this header; "" before the first. */
SKR_API const char* skr_mpi_last_error(void);

/* Duplicates the communicator, until you free it. The process's first such call also gives each
 * rank on a host its own GPU, unless the "device" setting names a device. Any call that takes a
 * communicator does the same, so this is needed only to settle both before arrays are made. */
SKR_API skr_status skr_mpi_init(MPI_Comm comm);

/* Local. Makes this thread's next collective call fail on every rank, with this status and message.
 * It is how a failure in your own code reaches ranks that would otherwise wait for this one. */
SKR_API skr_status skr_mpi_fail(skr_status status, const char* message);

typedef uint64_t skr_mpi_split;

/* Each list is NULL, for zeros, or has an element for each axis. */
typedef struct skr_mpi_split_options {
  int64_t size;
  const int64_t* parts;    /* how many ranks divide the axis; 0 lets Skerry choose */
  const int64_t* halos;    /* the width on each side, at most that of the narrowest part */
  const int32_t* periodic; /* if not, a block has no halo beyond the ends of the axis */
  int32_t column_major;    /* for Fortran: files and messages have the axes in reverse order */
  int32_t reserved;        /* 0 */
} skr_mpi_split_options;

/* The parts of an axis differ by at most one cell, and the first are the longer. Ranks take the
 * blocks in row-major order. `options` may be NULL. */
SKR_API skr_status skr_mpi_split_create(MPI_Comm comm, int32_t rank, const int64_t* shape,
                                        const skr_mpi_split_options* options, skr_mpi_split* split);

/* Local. It waits for the messages of any exchange that hasn't been ended. MPI_Finalize releases
 * every split. */
SKR_API skr_status skr_mpi_split_release(skr_mpi_split split);

typedef struct skr_mpi_split_info {
  int64_t size;
  int32_t rank;
  int32_t reserved;
  int64_t shape[SKR_MAX_RANK];
  int64_t parts[SKR_MAX_RANK];
  int64_t own_start[SKR_MAX_RANK]; /* the global index of this rank's first cell */
  int64_t own_shape[SKR_MAX_RANK];
  int64_t block_start[SKR_MAX_RANK]; /* the same with the halo; negative where that wraps round */
  int64_t block_shape[SKR_MAX_RANK];
} skr_mpi_split_info;

/* Local. */
SKR_API skr_status skr_mpi_split_describe(skr_mpi_split split, skr_mpi_split_info* info);

/* Local. A view of the block without its halo. */
SKR_API skr_status skr_mpi_own(skr_mpi_split split, skr_array block, skr_array* view);

/* Does nothing but fail on every rank if one has called skr_mpi_fail. */
SKR_API skr_status skr_mpi_agree(skr_mpi_split split);

/* Evaluates the block, and fills its halo, corners included, from the ranks that own those cells.
 * After a failure the halo may be partly filled, and no other cell has changed. */
SKR_API skr_status skr_mpi_exchange(skr_mpi_split split, skr_array block);

/* The same in two steps, with your work between them. The first sends the values that the block has
 * now, and gives a ticket. The second fills the halo of any block of that type, and uses up the
 * ticket even if it fails. Several exchanges may be under way at once. */
SKR_API skr_status skr_mpi_exchange_begin(skr_mpi_split split, skr_array block, int64_t* ticket);
SKR_API skr_status skr_mpi_exchange_end(skr_mpi_split split, int64_t ticket, skr_array block);

/* From here on no call reads a halo, so `block` may also have the shape of the rank's own cells.
 * A block that a call gives has its halo filled. */

/* Only `root` reads `whole`, which has the global shape. */
SKR_API skr_status skr_mpi_scatter(skr_mpi_split split, skr_array whole, int32_t root,
                                   skr_device device, skr_array* block);

/* `*whole` is 0 on every rank but `root`. */
SKR_API skr_status skr_mpi_gather(skr_mpi_split split, skr_array block, int32_t root,
                                  skr_device device, skr_array* whole);

/* As skr_reduce over all axes of the global array, with the same bits on every rank. A position is
 * row-major in the global array. */
SKR_API skr_status skr_mpi_reduce(skr_mpi_split split, skr_reduction reduction, skr_array block,
                                  skr_dtype dtype, double correction, skr_array* result);

/* Rank 0 reads and writes .npy files, a few megabytes at a time, and only its `path` is used. */

/* `shape` has room for SKR_MAX_RANK extents. */
SKR_API skr_status skr_mpi_npy_shape(MPI_Comm comm, const char* path, int32_t* rank,
                                     int64_t* shape);

/* The file has the split's shape, in either order, and any type that skr_npy_load reads. */
SKR_API skr_status skr_mpi_npy_load(skr_mpi_split split, const char* path, skr_device device,
                                    skr_array* block);

/* The file is replaced in one step, keeping its permissions, so a failure leaves the old one whole.
 * Links are followed. */
SKR_API skr_status skr_mpi_npy_save(skr_mpi_split split, const char* path, skr_array block);

/* Filters of the global array. Each fetches the cells that it needs, however far away they are, and
 * goes by its own `boundary`, whether or not the split is periodic. */

/* As skr_correlate and skr_convolve in SKR_MODE_SAME. Every rank gives the whole mask. */
SKR_API skr_status skr_mpi_correlate(skr_mpi_split split, skr_array block, skr_array mask,
                                     int32_t axis_count, const int64_t* axes, skr_boundary boundary,
                                     double fill, skr_method method, skr_array* result);
SKR_API skr_status skr_mpi_convolve(skr_mpi_split split, skr_array block, skr_array mask,
                                    int32_t axis_count, const int64_t* axes, skr_boundary boundary,
                                    double fill, skr_method method, skr_array* result);

/* As skr_gaussian_filter_axes and its two neighbours. */
SKR_API skr_status skr_mpi_gaussian_filter(skr_mpi_split split, skr_array block, int32_t axis_count,
                                           const int64_t* axes, const double* sigmas,
                                           const int64_t* radii, skr_boundary boundary, double fill,
                                           skr_dtype dtype, skr_array* result);
SKR_API skr_status skr_mpi_box_filter(skr_mpi_split split, skr_array block, int32_t axis_count,
                                      const int64_t* axes, const int64_t* sides,
                                      skr_boundary boundary, double fill, skr_dtype dtype,
                                      skr_array* result);
SKR_API skr_status skr_mpi_sobel_filter(skr_mpi_split split, skr_array block, int32_t axis_count,
                                        const int64_t* axes, int64_t axis, skr_boundary boundary,
                                        double fill, skr_dtype dtype, skr_array* result);

/* Gives a new array of the same shape as `image`, which may be empty and stays Skerry's. It makes
 * no collective call. If it fails, the message is that of skr_mpi_fail, or else skr_last_error's.
 */
typedef skr_status (*skr_mpi_filter_body)(skr_array image, void* context, skr_array* result);

/* Any other filter, such as a median, whose outputs depend only on the cells within `reach[i]` of
 * them along each axis i. `wraps` says whether its boundary is SKR_BOUNDARY_WRAP. */
SKR_API skr_status skr_mpi_filter(skr_mpi_split split, skr_array block, const int64_t* reach,
                                  int32_t wraps, skr_mpi_filter_body body, void* context,
                                  skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
