// How a RandomProgram calls each function of the C ABI.
#include <algorithm>
#include <numeric>

#include "hardening/random_program.hpp"
#include "hardening/workloads.hpp"
#include "support/checks.hpp"

// The two ways to add a function: with its arguments, or with a body that calls it.
#define CALL(function, ...) calls_.push_back({#function, [&] { return function(__VA_ARGS__); }})
#define CALL_BY(function, ...) calls_.push_back({#function, __VA_ARGS__})

namespace hardening {

using Text = const char*;

void RandomProgram::add_runtime_calls() {
  CALL(skr_describe, or_null(room<Text>()));
  CALL(skr_setting_set, text({"threads"}), text({"1", "2", "1024", "1025", "0"}));
  CALL(skr_setting_get, text({"device", "threads", "cache_dir"}), or_null(room<Text>()));
  CALL(skr_stats_get, or_null(sized<skr_stats>()));
  CALL(skr_stats_reset_peak);
  CALL(skr_device_find, text({"cpu", "default", "cuda:64"}), or_null(room<skr_device>()));
  CALL(skr_device_refresh);
  CALL(skr_prepare_fork);
  CALL(skr_memory_host_capacity, or_null(room<int64_t>()));
  CALL(skr_synchronize);
  CALL(skr_stream_create, device(), result(streams_));
  CALL(skr_stream_wrap, device(), reinterpret_cast<void*>(below(3)), result(streams_));
  CALL(skr_stream_create_blocking, device(), result(streams_));
  CALL(skr_stream_done, stream(), or_null(room<int32_t>()));
  CALL(skr_device_count, or_null(room<int32_t>()));
  CALL(skr_device_describe, device(), or_null(sized<skr_device_info>()));
  CALL(skr_device_attribute, device(), constant(40), or_null(room<int32_t>()));
  CALL_BY(skr_parallel_for, [&] {
    const skr_range_body idle = [](int64_t, int64_t, void*) {};
    return skr_parallel_for(one_of<int64_t>({-1, 0, 1, 100}), one_in(8) ? nullptr : idle, nullptr);
  });
  CALL(skr_stream_per_thread, device(), result(streams_));
  CALL_BY(skr_stream_release, [&] { return release_any(streams_); });
  CALL(skr_stream_set_current, stream());
  CALL(skr_stream_get_current, result(streams_));
  CALL(skr_stream_describe, stream(), or_null(sized<skr_stream_info>()));
  CALL(skr_stream_synchronize, stream());
  CALL(skr_event_record, stream(), result(events_));
  CALL(skr_stream_wait, stream(), event());
  CALL(skr_event_done, event(), or_null(room<int32_t>()));
  CALL(skr_event_synchronize, event());
  CALL(skr_event_elapsed, event(), event(), or_null(room<double>()));
  CALL_BY(skr_event_release, [&] { return release_any(events_); });
  CALL(skr_explain, any_array(), or_null(room<Text>()));
  CALL(skr_explain_begin);
  CALL(skr_explain_end, or_null(room<Text>()));
  CALL(skr_op_count, or_null(room<int32_t>()));
  CALL(skr_op_describe, constant(SKR_OP_COMPLEX + 1), or_null(sized<skr_op_info>()));
}

void RandomProgram::add_memory_calls() {
  CALL_BY(skr_memory_allocate, [&] {
    const int64_t bytes = number(0, 9000);
    void** block = or_null(room<void*>());
    return keep_block(skr_memory_allocate(bytes, constant(4), stream(), block), block, bytes);
  });
  CALL_BY(skr_memory_allocate_native, [&] {
    const int64_t bytes = number(0, 9000);
    void** block = or_null(room<void*>());
    auto* native = reinterpret_cast<void*>(below(3));
    return keep_block(skr_memory_allocate_native(bytes, constant(4), device(), native, block),
                      block, bytes);
  });
  CALL_BY(skr_memory_free, [&] {
    void* block = address();
    const bool live = std::erase_if(blocks_, [&](auto& one) { return one.first == block; }) != 0;
    const skr_status status = skr_memory_free(block);
    require((status == SKR_OK) == (live || block == nullptr), "just a live block can be freed");
    freed_ = live ? block : freed_;
    return status;
  });
  CALL(skr_memory_describe, address(), or_null(sized<skr_memory_info>()));
  const auto noted = [&] { return registered_.emplace_back(address()); };
  CALL_BY(skr_memory_set_stream,
          [this, noted] { return skr_memory_set_stream(noted(), stream()); });
  CALL_BY(skr_memory_set_native_stream, [this, noted] {
    return skr_memory_set_native_stream(noted(), device(), reinterpret_cast<void*>(below(3)));
  });
  CALL_BY(skr_memory_register, [this, noted] {
    void* base = noted();
    // Only the made-up addresses are given any size, so that no entry covers real memory.
    const bool made_up = reinterpret_cast<intptr_t>(base) < 0;
    return skr_memory_register(base, made_up ? number(0, 200) : 0, constant(4), stream());
  });
  CALL(skr_memory_unregister, address());
  CALL_BY(skr_memory_copy, [&] {
    const auto block = [&] {
      return blocks_.empty() ? nullptr : blocks_[static_cast<size_t>(below(blocks_.size()))].first;
    };
    const int64_t bytes = number(0, 5000);
    void* host = or_null(wrapped_.data());
    return one_in(2) ? skr_memory_copy(block(), one_of({block(), host}), bytes, stream())
                     : skr_memory_copy(host, block(), bytes, stream());
  });
  CALL(skr_memory_trim);
  CALL(skr_interrupt_set_hook, or_null(+[](void*) { return 0; }), nullptr);
  CALL(skr_memory_get_usage, device(), constant(4), or_null(sized<skr_memory_usage>()));
  CALL(skr_memory_set_pressure_hook,
       or_null(+[](int64_t, void*) { EXPECT_EQ(skr_memory_trim(), SKR_OK); }), nullptr);
}

namespace {

/// How far an array reaches from its first element, or 0 if the call must fail without a look.
double reach(int32_t rank, const int64_t* shape, const int64_t* strides) {
  double count = 1;
  double span = 0;
  for (int32_t axis = 0; shape != nullptr && rank <= SKR_MAX_RANK && axis < rank; ++axis) {
    const auto extent = static_cast<double>(std::max<int64_t>(shape[axis], 0));
    count *= extent;
    span += strides != nullptr ? (extent - 1) * std::abs(static_cast<double>(strides[axis])) : 0;
  }
  return strides != nullptr && count > 0 ? span : count;
}

}  // namespace

void RandomProgram::add_creation_calls() {
  // Several times over, since other calls need arrays.
  for (int repeat = 0; repeat < 3; ++repeat) {
    CALL_BY(skr_array_upload, [&] {
      const int32_t axes = rank();
      const int64_t* extents = shape();
      const void* values = reach(axes, extents, nullptr) <= most_elements ? data() : nullptr;
      return skr_array_upload(dtype(), axes, extents, values, device(), new_array());
    });
    CALL(skr_array_sequence, one_in(2) ? SKR_I64 : dtype(), rank(), shape(), numbers(-1, 1),
         numbers(0, 1), device(), new_array());
  }
  CALL(skr_array_full, dtype(), rank(), shape(), numbers(0, 2), device(), new_array());
  CALL(skr_scalar, dtype(), numbers(0, 2), new_array());
  CALL_BY(skr_array_wrap, [&] {
    const int32_t axes = rank();
    const int64_t* extents = shape();
    const int64_t* strides = one_in(3) ? nullptr : numbers(-5, 5);
    auto* middle = reinterpret_cast<char*>(&wrapped_[most_elements]) + (rarely() ? 1 : 0);
    // Not as bools, which other writes would make invalid.
    const skr_status status = skr_array_wrap(std::max<skr_dtype>(dtype(), SKR_I8), axes, extents,
                                             strides, or_null(middle), device(), new_array());
    if (status == SKR_OK && reach(axes, extents, strides) * 2 + 2 >= most_elements) {
      test::ok(skr_array_release(std::exchange(result_, 0)));
    }
    return status;
  });
  CALL(skr_array_linspace, dtype(), real(), real(), number(0, 4), device(), new_array());
  CALL(skr_array_eye, dtype(), number(0, 4), number(0, 4), number(-2, 2), device(), new_array());
  CALL(skr_array_random, constant(2), dtype(), rank(), shape(), bits(),
       static_cast<uint64_t>(number(0, 9)), device(), new_array());
  CALL(skr_concatenate, length(3), arrays(3, true), axis(), dtype(), new_array());
  CALL(skr_roll, any_array(), number(-5, 5), axis(), new_array());
  CALL(skr_tile, any_array(), rank(), numbers(0, 3), new_array());
  CALL(skr_repeat, any_array(), number(0, 3), axis_or_flat(), new_array());
  CALL(skr_repeat_each, array(), array(), axis_or_flat(), new_array());
  CALL_BY(skr_pad, [&] {
    const skr_boundary boundary = constant(5);
    // The other boundaries ignore the fill, so they wouldn't refuse a bad handle.
    const skr_array fill = boundary == SKR_BOUNDARY_FILL && one_in(2) ? array() : 0;
    return skr_pad(any_array(), rank(), numbers(0, 2), numbers(0, 7), boundary, fill, new_array());
  });
}

void RandomProgram::add_access_calls() {
  CALL_BY(skr_array_download, [&] {
    const skr_array source = array();
    static std::array<double, 2 * most_elements> values;
    return skr_array_download(source, or_null(values.data()), bytes_of(source, true));
  });
  CALL_BY(skr_array_get_element, [&] {
    const skr_array source = any_array();
    return skr_array_get_element(source, number(-1, 4), numbers(0, 0), bytes_of(source, false));
  });
  CALL_BY(skr_array_set_element, [&] {
    const skr_array target = any_array();
    return skr_array_set_element(target, number(-1, 4), numbers(0, 2), bytes_of(target, false));
  });
  CALL(skr_array_to_device, any_array(), device(), new_array());
  CALL(skr_array_share, any_array(), new_array());
  CALL_BY(skr_array_release, [&] { return release_any(arrays_); });
  CALL(skr_array_describe, any_array(), or_null(sized<skr_array_info>()));
  CALL(skr_assign, any_array(), any_array());
  CALL(skr_eval, any_array());
  // Not a vast one, whose failure would come from whichever call waits next.
  CALL(skr_eval_later, array());
  CALL(skr_array_get_stream, any_array(), result(streams_));
  CALL(skr_array_set_stream, any_array(), stream());
  CALL(skr_array_borrow, any_array(), constant(2), or_null(room<void*>()), result(borrows_));
  CALL(skr_array_borrow_host, any_array(), constant(2), or_null(room<void*>()), result(borrows_));
  CALL_BY(skr_borrow_release, [&] { return release_any(borrows_); });
}

void RandomProgram::add_view_calls() {
  for (int repeat = 0; repeat < 3; ++repeat) {
    CALL_BY(skr_array_slice, [&] {
      auto* slices = room<skr_slice>();
      const int32_t count = rarely() ? 40 : one_of({1, 1, 2, 3});
      const bool widens = count > SKR_MAX_RANK && one_in(2);
      std::generate_n(slices, count, [&] {
        return skr_slice{widens ? int64_t{SKR_SLICE_NEW_AXIS} : number(0, 3), number(-2, 2),
                         number(0, 2), number(-2, 2)};
      });
      return skr_array_slice(any_array(), length(count), or_null(slices), new_array());
    });
  }
  CALL(skr_array_transpose, any_array(), rank(), one_in(2) ? nullptr : numbers(-2, 1), new_array());
  CALL(skr_array_windows, any_array(), number(1, 3), number(1, 3), axis(), new_array());
  CALL(skr_array_diagonal, any_array(), axis(), axis(), number(-2, 2), new_array());
  CALL(skr_array_broadcast, any_array(), rank(), shape(), new_array());
  CALL(skr_array_reshape, any_array(), rank(), shape(), new_array());
}

void RandomProgram::add_operation_calls() {
  for (int32_t count = 1; count <= 3; ++count) {
    CALL_BY(skr_apply, [this, count] {
      return skr_apply(constant(SKR_OP_ERFC + 1), length(count), arrays(count, true), dtype(),
                       new_array());
    });
  }
  CALL(skr_apply_into, constant(SKR_OP_POW + 1), length(2), arrays(2, true), dtype(), any_array());
  CALL_BY(skr_reduce, [&] {
    auto* options = sized<skr_reduce_options>();
    *options = {options->size, one_in(4) ? nullptr : numbers(-2, 1), one_in(2) ? 1 : rank(),
                constant(2), real()};
    return skr_reduce(constant(SKR_REDUCE_COUNT + 1), array(), dtype(), or_null(options),
                      new_array());
  });
  CALL(skr_diff, array(), number(0, 3), axis(), dtype(), new_array());
  CALL(skr_cumulate, constant(SKR_REDUCE_FMAX + 1), any_array(), axis(), dtype(), new_array());
  CALL(skr_sort, any_array(), axis(), new_array());
  CALL(skr_sort_indices, any_array(), axis(), new_array());
  CALL(skr_matmul, array(), array(), dtype(), new_array());
  CALL(skr_gather, any_array(), array(), axis_or_flat(), new_array());
  CALL(skr_scatter, array(), array(), axis_or_flat(), array());
  CALL(skr_scatter_add, array(), array(), axis_or_flat(), array());
  CALL(skr_where_as, array(), one_in(2) ? SKR_I32 : dtype(), new_array());
  CALL(skr_where, array(), new_array());
  CALL(skr_compress, array(), array(), new_array());
}

void RandomProgram::add_statistics_calls() {
  const auto options = [this] {
    auto* made = sized<skr_rank_options>();
    *made = {made->size, one_in(4) ? nullptr : numbers(-2, 1), one_in(2) ? 1 : rank(), constant(2),
             constant(3)};
    return one_in(4) ? nullptr : made;
  };
  const auto reals = [this] {
    auto* made = room<double>();
    std::generate_n(made, 9, [&] { return real(); });
    return one_in(8) ? nullptr : made;
  };
  const auto weights = [this] { return one_in(3) ? array() : 0; };
  // Results after the first, which are released at once.
  const auto with_extras = [this](const auto& call) {
    std::array<skr_array, 3> extras{};
    const skr_status status = call([&](size_t i) { return one_in(2) ? &extras.at(i) : nullptr; });
    for (const skr_array extra : extras) {
      require(extra == 0 || (status == SKR_OK && skr_array_release(extra) == SKR_OK),
              "a call gives handles only if it succeeds");
    }
    return status;
  };
  CALL_BY(skr_median, [=, this] { return skr_median(array(), dtype(), options(), new_array()); });
  CALL_BY(skr_percentile, [=, this] {
    return skr_percentile(array(), length(one_of({1, 2, 9})), reals(), dtype(), options(),
                          new_array());
  });
  CALL_BY(skr_bincount, [=, this] {
    return skr_bincount(array(), weights(), number(0, 9), dtype(), new_array());
  });
  CALL_BY(skr_histogram_by_edges, [=, this] {
    return skr_histogram_by_edges(array(), weights(), array(), dtype(), new_array());
  });
  CALL_BY(skr_histogram, [=, this] {
    return with_extras([&](const auto& extra) {
      return skr_histogram(array(), weights(), number(0, 9), reals(), dtype(), new_array(),
                           extra(0));
    });
  });
  CALL_BY(skr_unique, [=, this] {
    return with_extras([&](const auto& extra) {
      return skr_unique(array(), new_array(), extra(0), extra(1), extra(2));
    });
  });
  CALL(skr_search_sorted, array(), any_array(), constant(2), new_array());
  CALL(skr_label, array(), constant(3), new_array(), or_null(room<int64_t>()));
  CALL(skr_fill_holes, array(), constant(3), new_array());
  CALL_BY(skr_distance_transform, [=, this] {
    return skr_distance_transform(array(), length(one_of({0, 1, 2})), reals(), dtype(),
                                  new_array());
  });
  CALL_BY(skr_measure_labels, [=, this] {
    return skr_measure_labels(constant(SKR_MEASURE_BOX + 1), array(), number(-1, 9), weights(),
                              new_array());
  });
}

void RandomProgram::add_convolution_calls() {
  const auto options = [this] {
    auto* made = sized<skr_convolve_options>();
    *made = {made->size, 0, constant(3), constant(5), real(), constant(3), one_in(50) ? 1 : 0};
    made->into = one_in(8) ? array() : 0;
    return made->into == 0 ? or_null(made) : made;
  };
  for (const auto& [name, function] : {std::pair("skr_correlate2d", &skr_correlate2d),
                                       std::pair("skr_convolve2d", &skr_convolve2d)}) {
    calls_.push_back({name, [this, options, call = function] {
                        return call(array(), array(), options(), new_array());
                      }});
  }
  for (const auto& [name, function] :
       {std::pair("skr_correlate2d_separable", &skr_correlate2d_separable),
        std::pair("skr_convolve2d_separable", &skr_convolve2d_separable)}) {
    calls_.push_back({name, [this, options, call = function] {
                        const skr_array line = array();
                        return call(array(), line, one_in(4) ? array() : line, options(),
                                    new_array());
                      }});
  }
  for (const auto& [name, function] :
       {std::pair("skr_correlate", &skr_correlate), std::pair("skr_convolve", &skr_convolve)}) {
    calls_.push_back({name, [this, options, call = function] {
                        const bool names_axes = one_in(2);
                        return call(array(), array(), names_axes ? constant(4) : 0,
                                    names_axes ? numbers(-2, 2) : nullptr, options(), new_array());
                      }});
  }
  CALL_BY(skr_gaussian_filter_axes, [&] {
    const std::vector<double> sigmas(SKR_MAX_RANK, real());
    return skr_gaussian_filter_axes(any_array(), constant(4), numbers(-2, 2), sigmas.data(),
                                    numbers(-1, 9), constant(5), real(),
                                    one_in(2) ? SKR_FILTERED_TYPE : dtype(), new_array());
  });
  CALL(skr_box_filter_axes, any_array(), constant(4), numbers(-2, 2), numbers(0, 9), constant(5),
       real(), dtype(), new_array());
  CALL(skr_sobel_filter_axes, any_array(), constant(4), numbers(-2, 2), axis(), constant(5), real(),
       dtype(), new_array());
  CALL(skr_gaussian_filter, any_array(), real(), number(-1, 9), constant(5), real(), new_array());
  CALL(skr_box_filter, any_array(), number(0, 9), number(0, 9), constant(5), real(), new_array());
  CALL(skr_sobel_filter, any_array(), axis(), constant(5), real(), new_array());
}

void RandomProgram::add_fft_calls() {
  CALL_BY(skr_fft, [&] {
    auto* options = sized<skr_fft_options>();
    *options = {options->size, one_in(2) ? numbers(-2, 1) : nullptr,
                one_in(2) ? numbers(0, 12) : nullptr, length(constant(3) & 3), constant(3)};
    return skr_fft(constant(4), array(), or_null(options), new_array());
  });
  CALL(skr_fft_frequencies, dtype(), number(0, 9), real(), constant(2), device(), new_array());
  CALL(skr_fft_shift, any_array(), length(1), numbers(-2, 1), constant(2), new_array());
}

const skr_footprint* RandomProgram::footprint() {
  auto* made = sized<skr_footprint>();
  const bool has_mask = one_in(4);
  *made = {made->size,
           length(one_of({1, 2, 2, 3})),
           0,
           one_in(2) ? numbers(-2, 1) : nullptr,
           has_mask || one_in(4) ? nullptr : numbers(0, 9),
           has_mask ? array() : 0};
  return or_null(made);
}

void RandomProgram::add_morphology_calls() {
  CALL(skr_percentile_filter, array(), real(), footprint(), constant(5), real(), dtype(),
       new_array());
  CALL(skr_median_filter, array(), footprint(), constant(5), real(), dtype(), new_array());
  CALL(skr_minimum_filter, array(), footprint(), constant(5), real(), dtype(), new_array());
  CALL(skr_maximum_filter, array(), footprint(), constant(5), real(), dtype(), new_array());
  CALL(skr_morph, constant(4), array(), footprint(), number(0, 3), constant(5), real(), dtype(),
       new_array());
}

void RandomProgram::add_resampling_calls() {
  const auto rules = [this] {
    auto* options = sized<skr_resample_options>();
    *options = {
        options->size, one_in(2) ? numbers(-2, 1) : nullptr, constant(3), constant(2), dtype(), 0};
    return or_null(options);
  };
  const auto reals = [this] {
    auto* values = room<double>();
    std::generate_n(values, 9, [&] { return real(); });
    return or_null(values);
  };
  CALL_BY(skr_resize, [=, this] {
    return skr_resize(any_array(), constant(3), numbers(0, 9), constant(2), constant(5), real(),
                      rules(), new_array());
  });
  CALL_BY(skr_rotate, [=, this] {
    return skr_rotate(any_array(), 30 * real(), constant(2), constant(5), real(), rules(),
                      new_array());
  });
  CALL_BY(skr_affine_transform, [=, this] {
    return skr_affine_transform(any_array(), constant(3), reals(), reals(), numbers(0, 9),
                                constant(5), real(), rules(), new_array());
  });
  CALL_BY(skr_map_coordinates, [=, this] {
    return skr_map_coordinates(any_array(), any_array(), constant(5), real(), rules(), new_array());
  });
}

void RandomProgram::add_module_calls() {
  CALL_BY(skr_module_compile, [&] {
    auto* options = sized<skr_compile_options>();
    auto* words = room<Text>();
    words[0] = or_null("-DN=1");
    options->options = or_null(words);
    options->option_count = length(1);
    options->include_path_count = length(0);
    options->instantiation_count = length(0);
    options->device = device();
    return skr_module_compile(text({module_source}), or_null(options), result(modules_));
  });
  CALL_BY(skr_module_load, [&] {
    const std::string image = one_of({"\177ELF and no more", "\x50\xed\x55\xba fatbin", "text"});
    return skr_module_load(or_null(image.data()), length(static_cast<int32_t>(image.size())),
                           device(), result(modules_));
  });
  CALL_BY(skr_module_release,
          [&] { return one_in(3) ? release_any(modules_) : skr_module_release(0); });
  CALL(skr_kernel_find, module(), text({"look_up"}), result(kernels_));
  CALL_BY(skr_kernel_release,
          [&] { return one_in(3) ? release_any(kernels_) : skr_kernel_release(0); });
  CALL(skr_kernel_parameter_count, handle(kernels_, modules_), or_null(room<int32_t>()));
  CALL(skr_kernel_parameter, handle(kernels_, modules_), constant(2),
       or_null(sized<skr_parameter_info>()));
  CALL(skr_kernel_describe, handle(kernels_, modules_), constant(2048), constant(64),
       or_null(sized<skr_kernel_info>()));
  const auto launch_with = [this](decltype(skr_kernel_launch)* launch) {
    auto* options = sized<skr_launch_options>();
    // A valid grid of 2^31 - 1 blocks would only be slow.
    *options = {
        options->size,
        {one_of<int64_t>({1, 1, 1, 2, 0, -1, int64_t{1} << 31, INT64_MAX}), number(0, 2), 0},
        {number(0, 40), number(0, 2), number(0, 2)},
        number(0, 64),
        stream()};
    // With a count of 0 the kernel touches no memory.
    const std::array<skr_argument, 2> arguments{
        {{one_of<int64_t>({SKR_ARGUMENT_ARRAY, SKR_ARGUMENT_CONST_ARRAY, -1}), any_array(), nullptr,
          0},
         {SKR_ARGUMENT_VALUE, 0, or_null(room<int32_t>()), number(4, 4)}}};
    return launch(handle(kernels_, modules_), or_null(options), length(2),
                  or_null(arguments.data()));
  };
  CALL_BY(skr_kernel_launch, [=] { return launch_with(skr_kernel_launch); });
  CALL_BY(skr_kernel_launch_cooperative,
          [=] { return launch_with(skr_kernel_launch_cooperative); });
  CALL(skr_apply_custom, text({"x"}), text({"x + 1"}), length(1), arrays(1, true), dtype(),
       new_array());
}

void RandomProgram::add_symbol_calls() {
  CALL(skr_symbol_allocate, module(), text({"table"}), dtype(), rank(), shape(), nullptr,
       new_array());
  CALL(skr_symbol_bind, module(), text({"table", "table", "offset"}), any_array(), constant(2));
  CALL(skr_symbol_resize, module(), text({"table"}), number(0, 9), new_array());
  CALL(skr_symbol_get, module(), text({"table"}), new_array());
  CALL(skr_symbol_unbind, module(), text({"table"}));
  CALL(skr_variable_size, module(), text({"table", "offset"}), or_null(room<int64_t>()));
  CALL(skr_variable_read, module(), text({"offset"}), numbers(0, 0), number(4, 4));
  CALL(skr_variable_write, module(), text({"offset"}), numbers(0, 0), number(4, 4));
  CALL(skr_binding_set, or_null(symbol_), number(16, 16), any_array(), constant(2),
       result(bindings_));
  CALL_BY(skr_binding_release, [&] { return release_any(bindings_); });
}

void RandomProgram::add_exchange_calls() {
  CALL(skr_npy_save, one_in(10) ? nullptr : file_.c_str(), array());
  CALL(skr_npy_load, one_in(10) ? nullptr : file_.c_str(), device(), new_array());
  const auto npy_file = [this] { return handle(npy_files_, arrays_); };
  CALL(skr_npy_open, one_in(10) ? nullptr : file_.c_str(), or_null(sized<skr_npy_info>()),
       result(npy_files_));
  CALL_BY(skr_npy_create, [&] {
    auto* info = sized<skr_npy_info>();
    info->dtype = constant(13);
    info->rank = constant(2);
    info->shape[0] = number(0, 1);
    return skr_npy_create(one_in(10) ? nullptr : file_.c_str(), or_null(info), result(npy_files_));
  });
  CALL_BY(skr_npy_read, [this, npy_file] { return skr_npy_read(npy_file(), data(), below(9)); });
  CALL_BY(skr_npy_write, [this, npy_file] { return skr_npy_write(npy_file(), data(), below(9)); });
  CALL_BY(skr_npy_commit, [npy_file] { return skr_npy_commit(npy_file()); });
  CALL_BY(skr_npy_release,
          [&] { return one_in(3) ? release_any(npy_files_) : skr_npy_release(0); });
  CALL_BY(skr_dlpack_import, [&] {
    const auto native = [&] { return reinterpret_cast<void*>(below(4) - 1); };
    auto** exported = or_null(room<DLManagedTensorVersioned*>());
    skr_status status = skr_dlpack_export(any_array(), constant(2), native(), exported);
    if (status != SKR_OK) {
      return status;
    }
    auto& tensor = *reinterpret_cast<skr_dlpack_tensor*>(*exported);
    switch (below(20)) {
      case 0: tensor.major_version = 2; break;
      case 1: tensor.rank = one_of({-1, SKR_MAX_RANK + 1, INT32_MAX}); break;
      case 2: tensor.device_type = one_of({0, -1, 7}); break;
      case 3: tensor.device_id = one_of({-1, 64, INT32_MAX}); break;
      case 4: tensor.type_bits = one_of<uint8_t>({0, 7, 128}); break;
      case 5: tensor.type_lanes = 0; break;
      case 6: tensor.shape = nullptr; break;
      default: break;
    }
    status = skr_dlpack_import(or_null(*exported), native(), new_array());
    if (status != SKR_OK) {
      tensor.deleter(*exported);
    }
    return status;
  });
}

}  // namespace hardening
