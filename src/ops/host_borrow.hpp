#pragma once

#include "ops/exchange.hpp"

namespace skr {

/// A Borrow of memory on the host. A storage that Skerry placed on a GPU belongs to the CPU while
/// there are any, so no GPU keeps a copy that the borrower's writes would outdate.
class HostBorrow {
 public:
  HostBorrow(const Array& array, bool writable);

  Borrow& loan() { return loan_; }

 private:
  /// Brings the storage to the host, and gives it back to its GPU once nothing borrows it.
  class Visit {
   public:
    explicit Visit(std::shared_ptr<Storage> storage);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

    /// Until then no other thread's visit can end, and take the storage back with it.
    void settle() { arriving_.unlock(); }

   private:
    const std::shared_ptr<Storage> storage_;
    std::unique_lock<std::recursive_mutex> arriving_;
  };

  Visit visit_;
  Borrow loan_;
};

}  // namespace skr
