// An array as a kernel sees it, with its length. For nvcc, and for sources that Skerry compiles.
#ifndef SKERRY_SPAN_HPP
#define SKERRY_SPAN_HPP

#ifdef __CUDACC__
#define SKERRY_HOST_DEVICE __host__ __device__
#else
#define SKERRY_HOST_DEVICE
#endif

namespace skerry {

/// It has no constructor, so that it can be a `__device__` variable, which starts empty.
template <class T>
struct Span {
  T* data;
  long long size;

  SKERRY_HOST_DEVICE T& operator[](long long i) const { return data[i]; }
  SKERRY_HOST_DEVICE T* begin() const { return data; }
  SKERRY_HOST_DEVICE T* end() const { return data + size; }
};

}  // namespace skerry

#undef SKERRY_HOST_DEVICE
#endif
