// The C entry points, but for the filters.
#include <algorithm>
#include <cstring>

#include "boundary.hpp"
#include "npy.hpp"
#include "reduce.hpp"
#include "root.hpp"

using namespace skr::mpi;

namespace {

template <class Struct>
void check_size(const Struct* given, const char* name) {
  if (required(given, name)->size < static_cast<int64_t>(sizeof(Struct))) {
    fail(SKR_ERROR_ARGUMENT, "`", name, "->size` is ", given->size,
         ": set it to the struct's size");
  }
}

Grid grid_of(int32_t rank, const int64_t* shape, const skr_mpi_split_options* given) {
  skr_mpi_split_options options{};
  if (given != nullptr) {
    check_size(given, "options");
    options = *given;
    const char* bytes = reinterpret_cast<const char*>(given);
    if (std::any_of(bytes + offsetof(skr_mpi_split_options, reserved), bytes + given->size,
                    [](char byte) { return byte != 0; })) {
      fail(SKR_ERROR_NOT_SUPPORTED, "the options set a field that this version doesn't have");
    }
  }
  if (rank < 1 || rank > SKR_MAX_RANK) {
    fail(SKR_ERROR_SHAPE, "a split has 1 to ", +SKR_MAX_RANK, " axes, not ", rank);
  }
  const auto axes = static_cast<size_t>(rank);
  Grid grid{list_of(required(shape, "shape"), axes), list_of(options.parts, axes),
            list_of(options.halos, axes), list_of(options.periodic, axes),
            options.column_major != 0};
  std::ranges::replace_if(grid.periodic, [](int64_t flag) { return flag != 0; }, 1);
  return grid;
}

}  // namespace

const char* skr_mpi_last_error() { return last_error ? last_error->what() : ""; }

skr_status skr_mpi_init(MPI_Comm comm) {
  return collective([&] { channel_of(comm)->step([] { return "skr_mpi_init"; }); });
}

skr_status skr_mpi_fail(skr_status status, const char* message) {
  return guarded([&] {
    if (status == SKR_OK) {
      fail(SKR_ERROR_ARGUMENT, "SKR_OK is not a failure");
    }
    required(message, "message");
    if (!reported_failure()) {
      reported_failure() = Error(status, message);
    }
  });
}

skr_status skr_mpi_split_create(MPI_Comm comm, int32_t rank, const int64_t* shape,
                                const skr_mpi_split_options* options, skr_mpi_split* split) {
  return collective([&] {
    expect_output(split, "split");
    const skr_mpi_split made = create_split(comm, [&] { return grid_of(rank, shape, options); });
    *split = made;
  });
}

skr_status skr_mpi_split_release(skr_mpi_split split) {
  return guarded([&] { release_split(split); });
}

skr_status skr_mpi_split_describe(skr_mpi_split split, skr_mpi_split_info* info) {
  return guarded([&] {
    const std::shared_ptr<Split> found = find_split(split);
    check_size(info, "info");
    std::memset(&info->rank, 0, static_cast<size_t>(info->size) - sizeof info->size);
    info->rank = static_cast<int32_t>(found->grid().shape.size());
    std::ranges::copy(found->grid().shape, info->shape);
    std::ranges::copy(found->grid().parts, info->parts);
    std::ranges::copy(found->own().start, info->own_start);
    std::ranges::copy(found->own().shape, info->own_shape);
    std::ranges::copy(found->block().start, info->block_start);
    std::ranges::copy(found->block().shape, info->block_shape);
  });
}

skr_status skr_mpi_own(skr_mpi_split split, skr_array block, skr_array* view) {
  return guarded([&] {
    required(view, "view");
    *view = find_split(split)->own_cells(shared(block)).release();
  });
}

skr_status skr_mpi_agree(skr_mpi_split split) {
  return collective(
      [&] { find_split_together(split)->channel().step([] { return "skr_mpi_agree"; }); });
}

skr_status skr_mpi_exchange(skr_mpi_split split, skr_array block) {
  return collective([&] { find_split_together(split)->exchange(block); });
}

skr_status skr_mpi_exchange_begin(skr_mpi_split split, skr_array block, int64_t* ticket) {
  return collective([&] {
    expect_output(ticket, "ticket");
    const int64_t begun = find_split_together(split)->begin(block);
    *ticket = begun;
  });
}

skr_status skr_mpi_exchange_end(skr_mpi_split split, int64_t ticket, skr_array block) {
  return collective([&] { find_split_together(split)->end(ticket, block); });
}

skr_status skr_mpi_scatter(skr_mpi_split split, skr_array whole, int32_t root, skr_device device,
                           skr_array* block) {
  return giving_array(split, block, [&](const Split& found) {
    return scatter(found, whole, root, static_cast<Device>(device));
  });
}

skr_status skr_mpi_gather(skr_mpi_split split, skr_array block, int32_t root, skr_device device,
                          skr_array* whole) {
  return giving_array(split, whole, [&](const Split& found) {
    return gather(found, block, root, static_cast<Device>(device));
  });
}

skr_status skr_mpi_reduce(skr_mpi_split split, skr_reduction reduction, skr_array block,
                          skr_dtype dtype, double correction, skr_array* result) {
  return giving_array(split, result, [&](const Split& found) {
    return reduce(found, reduction, block, static_cast<DType>(dtype), correction);
  });
}

skr_status skr_mpi_npy_shape(MPI_Comm comm, const char* path, int32_t* rank, int64_t* shape) {
  return collective([&] {
    expect_output(rank, "rank");
    expect_output(shape, "shape");
    const Shape found = npy_shape(*channel_of(comm), path);
    *rank = static_cast<int32_t>(found.size());
    std::ranges::copy(found, shape);
  });
}

skr_status skr_mpi_npy_load(skr_mpi_split split, const char* path, skr_device device,
                            skr_array* block) {
  return giving_array(split, block, [&](const Split& found) {
    return load_npy(found, path, static_cast<Device>(device));
  });
}

skr_status skr_mpi_npy_save(skr_mpi_split split, const char* path, skr_array block) {
  return collective([&] { save_npy(*find_split_together(split), path, block); });
}
