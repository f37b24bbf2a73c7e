#include "ops/io/npy.hpp"

#include <mutex>

#include "api/objects.hpp"
#include "ops/io/npy_file.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

struct NpyFile {
  std::mutex mutex;
  std::string path;
  std::unique_ptr<NpyReader> reader;
  std::unique_ptr<NpyWriter> writer;
};

struct NpyFileKind {
  using Object = std::shared_ptr<NpyFile>;
  static constexpr const char* name = "a .npy file";
  static constexpr uint8_t tag = 0x21;
};
using NpyFiles = HandleTable<NpyFileKind>;

/// Calls `use` with the file's reader or its writer, whichever `side` is.
template <class Side, class Use>
skr_status with_npy_file(skr_npy_file handle, std::unique_ptr<Side> NpyFile::* side,
                         const Use& use) {
  return guarded([&] {
    const std::shared_ptr<NpyFile> file = NpyFiles::get(handle);
    if (!((*file).*side)) {
      fail(SKR_ERROR_ARGUMENT, "the .npy file is open for {}",
           file->reader ? "reading" : "writing");
    }
    const std::scoped_lock lock(file->mutex);
    naming_file(file->reader ? "load" : "save", file->path.c_str(), [&] { use(*((*file).*side)); });
  });
}

size_t piece_bytes_at(const void* data, int64_t bytes) {
  if (bytes != 0) {
    require_address(data, "data");
  }
  return byte_count(bytes);
}

}  // namespace

skr_status skr_npy_load(const char* path, skr_device device, skr_array* array) {
  return returning_array(array,
                         [&] { return load_npy(runtime(), &required(path, "path"), device); });
}

skr_status skr_npy_save(const char* path, skr_array array) {
  return guarded([&] { save_npy(&required(path, "path"), Arrays::get(array)); });
}

skr_status skr_npy_open(const char* path, skr_npy_info* info, skr_npy_file* file) {
  return guarded([&] {
    required(file, "file");
    skr_npy_info& found = cleared(info, "info");
    auto opened = std::make_shared<NpyFile>();
    opened->path = &required(path, "path");
    opened->reader = naming_file("load", path, [&] { return std::make_unique<NpyReader>(path); });
    const NpyHeader& header = opened->reader->header();
    found.dtype = static_cast<skr_dtype>(header.type);
    found.rank = static_cast<int32_t>(header.shape.size());
    found.column_major = header.fortran_order ? 1 : 0;
    std::ranges::copy(header.shape, found.shape);
    *file = NpyFiles::add(std::move(opened));
  });
}

skr_status skr_npy_read(skr_npy_file file, void* data, int64_t bytes) {
  return with_npy_file(file, &NpyFile::reader, [&](NpyReader& reader) {
    reader.read(static_cast<std::byte*>(data), piece_bytes_at(data, bytes));
  });
}

skr_status skr_npy_create(const char* path, const skr_npy_info* info, skr_npy_file* file) {
  return guarded([&] {
    required(file, "file");
    const skr_npy_info given = read_options(&required(info, "info"));
    check_reserved(given.reserved, "the info's");
    const DType type = to_dtype(given.dtype);
    const NpyHeader header{.type = type,
                           .fortran_order = given.column_major != 0,
                           .shape = to_shape(given.rank, given.shape, type)};
    auto created = std::make_shared<NpyFile>();
    created->path = &required(path, "path");
    created->writer =
        naming_file("save", path, [&] { return std::make_unique<NpyWriter>(path, header); });
    *file = NpyFiles::add(std::move(created));
  });
}

skr_status skr_npy_write(skr_npy_file file, const void* data, int64_t bytes) {
  return with_npy_file(file, &NpyFile::writer, [&](NpyWriter& writer) {
    writer.write(static_cast<const std::byte*>(data), piece_bytes_at(data, bytes));
  });
}

skr_status skr_npy_commit(skr_npy_file file) {
  return with_npy_file(file, &NpyFile::writer, [](NpyWriter& writer) { writer.commit(); });
}

skr_status skr_npy_release(skr_npy_file file) {
  return guarded([&] { NpyFiles::remove(file); });
}
