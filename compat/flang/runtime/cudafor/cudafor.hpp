// What the modules cudafor and skerry_cudafor call. Unless it says otherwise, each function gives a
// cudaError_t. A stream is a cudaStream_t.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <cstdint>

#include "skerry/module.h"

extern "C" {

int skr_cuf_get_last_error();
int skr_cuf_peek_at_last_error();

/// Without a GPU the CPU is the one device.
int skr_cuf_device_count(int* count);
int skr_cuf_set_device(int ordinal);
int skr_cuf_get_device(int* ordinal);
int skr_cuf_device_attribute(int* value, int attribute, int ordinal);
/// `name` has room for 256 characters, and is padded with blanks.
int skr_cuf_device_describe(char* name, int64_t* memory_bytes, int ordinal);
int skr_cuf_driver_version(int* version);
int skr_cuf_memory_info(int64_t* free_bytes, int64_t* bytes);
int skr_cuf_device_synchronize();

/// The getters give a stream, and the setters a Fortran stat.
intptr_t skr_cuf_get_thread_stream();
int skr_cuf_set_thread_stream(intptr_t stream);
intptr_t skr_cuf_get_array_stream(const CFI_cdesc_t* array);
int skr_cuf_set_array_stream(const CFI_cdesc_t* array, intptr_t stream);

int skr_cuf_stream_create(intptr_t* stream);
int skr_cuf_stream_create_with_flags(intptr_t* stream, int flags);
int skr_cuf_stream_destroy(intptr_t stream);
int skr_cuf_stream_synchronize(intptr_t stream);
int skr_cuf_stream_query(intptr_t stream);

/// An event is a number, which is never used twice.
int skr_cuf_event_create(int64_t* event);
int skr_cuf_event_destroy(int64_t event);
int skr_cuf_event_record(int64_t event, intptr_t stream);
int skr_cuf_event_query(int64_t event);
int skr_cuf_event_synchronize(int64_t event);
int skr_cuf_event_elapsed(float* milliseconds, int64_t start, int64_t end);
int skr_cuf_stream_wait_event(intptr_t stream, int64_t event);

/// Counts and pitches are in the target's elements, or in bytes if it is a c_ptr or a c_devptr. A
/// null `stream` waits for the copy.
int skr_cuf_copy(const CFI_cdesc_t* target, const CFI_cdesc_t* source, int64_t count,
                 const intptr_t* stream);
int skr_cuf_copy_rows(const CFI_cdesc_t* target, int64_t target_pitch, const CFI_cdesc_t* source,
                      int64_t source_pitch, int64_t width, int64_t height);
int skr_cuf_fill(const CFI_cdesc_t* target, const CFI_cdesc_t* value, int64_t count);
/// `memory` is as in data/descriptor.hpp's Slot.
int skr_cuf_malloc(void** address, int64_t bytes, int memory);
int skr_cuf_free(void* address);

/// `kernel` is the address of its subroutine.
int skr_cuf_kernel_describe(skr_kernel_info* info, const void* kernel, int threads,
                            int shared_bytes);
}
