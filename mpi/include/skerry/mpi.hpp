// Arrays that are split over MPI ranks, in C++17. skerry/mpi.h has each call's contract.
#ifndef SKERRY_MPI_HPP
#define SKERRY_MPI_HPP

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "skerry/mpi.h"
#include "skerry/skerry.hpp"

namespace skerry {
namespace detail {

inline void check_mpi(skr_status status) {
  if (status != SKR_OK) {
    throw Error(status, skr_mpi_last_error());
  }
}

/// Runs the local work before a collective call, which then fails on every rank if this does.
template <class Work>
void before_collective(const Work& work) noexcept {
  [[maybe_unused]] skr_status status = SKR_OK;
  try {
    work();
  } catch (const Error& error) {
    status = skr_mpi_fail(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    status = skr_mpi_fail(SKR_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    status = skr_mpi_fail(SKR_ERROR_ARGUMENT, error.what());
  } catch (...) {
    status = skr_mpi_fail(SKR_ERROR_ARGUMENT, "an unknown exception was thrown");
  }
}

inline const char* collective_path(const std::string& path) {
  before_collective([&] { c_path(path); });
  return path.c_str();
}

/// One value for each of `rank` axes, from one for all, or from none for zeros.
template <class To, class From>
std::vector<To> for_each_axis(const std::vector<From>& values, std::size_t rank, const char* name) {
  if (values.size() > 1 && values.size() != rank) {
    throw Error(SKR_ERROR_ARGUMENT, std::string(name) + " has " + std::to_string(values.size()) +
                                        " values for " + std::to_string(rank) + " axes");
  }
  return values.size() > 1 ? std::vector<To>(values.begin(), values.end())
                           : std::vector<To>(rank, values.empty() ? To{} : To{values[0]});
}

}  // namespace detail

namespace mpi {

inline void init(MPI_Comm comm) { detail::check_mpi(skr_mpi_init(comm)); }

/// Local. This thread's next collective call throws the error on every rank.
inline void fail(const Error& error) {
  detail::check_mpi(skr_mpi_fail(error.status(), error.what()));
}

inline Shape npy_shape(MPI_Comm comm, const std::string& path) {
  Shape shape(SKR_MAX_RANK);
  std::int32_t rank = 0;
  detail::check_mpi(skr_mpi_npy_shape(comm, detail::collective_path(path), &rank, shape.data()));
  shape.resize(static_cast<std::size_t>(rank));
  return shape;
}

/// Each list has a value for each axis, or one for all of them.
struct SplitOptions {
  Shape halos{};
  std::vector<bool> periodic{};
  Shape parts{};  ///< 0 lets Skerry choose
};

/// An exchange that has begun.
struct [[nodiscard]] Exchange {
  std::int64_t ticket = 0;
};

/// How a global shape is divided among the ranks. Its destructor and its first group of members
/// are local, and the rest are collective.
class Split {
 public:
  Split(MPI_Comm comm, const Shape& shape, const SplitOptions& options = {}) {
    Shape halos;
    Shape parts;
    std::vector<std::int32_t> periodic;
    detail::before_collective([&] {
      halos = detail::for_each_axis<std::int64_t>(options.halos, shape.size(), "halos");
      parts = detail::for_each_axis<std::int64_t>(options.parts, shape.size(), "parts");
      periodic = detail::for_each_axis<std::int32_t>(options.periodic, shape.size(), "periodic");
    });
    auto plain = detail::sized<skr_mpi_split_options>();
    plain.halos = halos.data();
    plain.parts = parts.data();
    plain.periodic = periodic.data();
    detail::check_mpi(
        skr_mpi_split_create(comm, detail::count_of(shape), shape.data(), &plain, owner_.out()));
    detail::check_mpi(skr_mpi_split_describe(handle(), &info_));
  }

  skr_mpi_split handle() const noexcept { return owner_.get(); }
  Shape shape() const { return list(info_.shape); }
  Shape parts() const { return list(info_.parts); }
  Shape own_start() const { return list(info_.own_start); }
  Shape own_shape() const { return list(info_.own_shape); }
  Shape block_start() const { return list(info_.block_start); }
  Shape block_shape() const { return list(info_.block_shape); }
  /// A view of the block without its halo.
  Array own(const Array& block) const { return make(skr_mpi_own, block.handle()); }

  /// Throws if any rank has called `fail`.
  void agree() const { detail::check_mpi(skr_mpi_agree(handle())); }

  void exchange(const Array& block) const {
    detail::check_mpi(skr_mpi_exchange(handle(), block.handle()));
  }
  Exchange begin_exchange(const Array& block) const {
    Exchange begun;
    detail::check_mpi(skr_mpi_exchange_begin(handle(), block.handle(), &begun.ticket));
    return begun;
  }
  void end_exchange(Exchange begun, const Array& block) const {
    detail::check_mpi(skr_mpi_exchange_end(handle(), begun.ticket, block.handle()));
  }

  /// On the other ranks, `whole` is ignored, and `gather` gives an Array that names nothing.
  Array scatter(const Array& whole, int root = 0, Device device = Device::automatic) const {
    return make(skr_mpi_scatter, whole.handle(), root, static_cast<skr_device>(device));
  }
  Array gather(const Array& block, int root = 0, Device device = Device::automatic) const {
    return make(skr_mpi_gather, block.handle(), root, static_cast<skr_device>(device));
  }

  Array load_npy(const std::string& path, Device device = Device::automatic) const {
    return make(skr_mpi_npy_load, detail::collective_path(path), static_cast<skr_device>(device));
  }
  void save_npy(const std::string& path, const Array& block) const {
    detail::check_mpi(skr_mpi_npy_save(handle(), detail::collective_path(path), block.handle()));
  }

  /// Any reduction, in a type that you choose.
  Computed reduce(skr_reduction reduction, const Array& block, DType type,
                  double correction = 0) const {
    return make(skr_mpi_reduce, reduction, block.handle(), static_cast<skr_dtype>(type),
                correction);
  }
  Computed sum(const Array& block) const {
    return reduce(SKR_REDUCE_SUM, block, detail::total_type(type_of(block)));
  }
  Computed mean(const Array& block) const {
    return reduce(SKR_REDUCE_MEAN, block, detail::float_type(type_of(block)));
  }
  Computed amin(const Array& block) const { return reduce(SKR_REDUCE_MIN, block, type_of(block)); }
  Computed amax(const Array& block) const { return reduce(SKR_REDUCE_MAX, block, type_of(block)); }
  Computed any(const Array& block) const { return reduce(SKR_REDUCE_ANY, block, type_of(block)); }
  Computed all(const Array& block) const { return reduce(SKR_REDUCE_ALL, block, type_of(block)); }

  /// In Mode::same. `axes` has one for each of the mask's, or is empty for the last.
  Computed correlate(const Array& block, const Array& mask, Boundary boundary = Boundary::fill,
                     double fill = 0, Method method = Method::automatic,
                     const Shape& axes = {}) const {
    return slide(skr_mpi_correlate, block, mask, boundary, fill, method, axes);
  }
  Computed convolve(const Array& block, const Array& mask, Boundary boundary = Boundary::fill,
                    double fill = 0, Method method = Method::automatic,
                    const Shape& axes = {}) const {
    return slide(skr_mpi_convolve, block, mask, boundary, fill, method, axes);
  }

  /// As gaussian_filter_axes and its neighbours.
  Computed gaussian_filter(const Array& block, std::vector<double> sigmas,
                           const FilterOptions& options = {}, Shape radii = {-1}) const {
    detail::before_collective([&] {
      sigmas = detail::per_axis(sigmas, options);
      radii = detail::per_axis(radii, options);
    });
    return along(skr_mpi_gaussian_filter, block, options, sigmas.data(), radii.data());
  }
  Computed box_filter(const Array& block, Shape sides, const FilterOptions& options = {}) const {
    detail::before_collective([&] { sides = detail::per_axis(sides, options); });
    return along(skr_mpi_box_filter, block, options, sides.data());
  }
  Computed sobel_filter(const Array& block, std::int64_t axis,
                        const FilterOptions& options = {}) const {
    return along(skr_mpi_sobel_filter, block, options, axis);
  }

  /// Any other filter: `body(image)` gives an array of the image's shape, and uses `boundary`.
  template <class Body>
  Computed filter(const Array& block, Shape reach, Boundary boundary, Body body) const {
    detail::before_collective(
        [&] { reach = detail::for_each_axis<std::int64_t>(reach, shape().size(), "reach"); });
    const auto call = [](skr_array image, void* context, skr_array* result) -> skr_status {
      detail::before_collective([&] {
        *result = Array((*static_cast<Body*>(context))(detail::array_of(skr_array_share, image)))
                      .release();
      });
      return SKR_OK;
    };
    return make(skr_mpi_filter, block.handle(), reach.data(), boundary == Boundary::wrap ? 1 : 0,
                +call, &body);
  }

 private:
  Shape list(const std::int64_t* values) const { return Shape(values, values + info_.rank); }

  static DType type_of(const Array& block) {
    DType type = DType::f64;
    detail::before_collective([&] { type = block.dtype(); });
    return type;
  }

  template <class Function, class... Arguments>
  Array make(Function function, Arguments... arguments) const {
    skr_array result = 0;
    detail::check_mpi(function(handle(), arguments..., &result));
    return Array::adopt(result);
  }

  Array slide(decltype(skr_mpi_correlate)& function, const Array& block, const Array& mask,
              Boundary boundary, double fill, Method method, const Shape& axes) const {
    return make(function, block.handle(), mask.handle(), detail::count_of(axes),
                axes.empty() ? nullptr : axes.data(), static_cast<skr_boundary>(boundary), fill,
                static_cast<skr_method>(method));
  }

  template <class Function, class... Sizes>
  Array along(Function function, const Array& block, const FilterOptions& options,
              Sizes... sizes) const {
    const auto type = static_cast<skr_dtype>(options.type.value_or(DType{SKR_FILTERED_TYPE}));
    return make(function, block.handle(), detail::count_of(options.axes), options.axes.data(),
                sizes..., static_cast<skr_boundary>(options.boundary), options.fill, type);
  }

  detail::Owner<skr_mpi_split, skr_mpi_split_release> owner_;
  skr_mpi_split_info info_ = detail::sized<skr_mpi_split_info>();
};

}  // namespace mpi
}  // namespace skerry

#endif
