#include "ranks.hpp"

namespace {

/// Rank 0 has the usual report, and this is all that the others print.
class Failures : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) {
      std::cout << "rank " << ranks::rank() << ": " << result << "\n" << std::flush;
    }
  }
};

/// The last rank goes straight to MPI_Finalize, as it might after catching an error of its own.
bool notices_a_rank_that_finalizes() {
  const ranks::Split split(MPI_COMM_WORLD, {12});
  if (ranks::is_last()) {
    MPI_Finalize();
    return true;
  }
  const skerry::Array block = zeros(split.block_shape(), skerry::DType::f64);
  const bool has_noticed = skr_mpi_exchange(split.handle(), block.handle()) != SKR_OK &&
                           std::string(skr_mpi_last_error()).find("has left") != std::string::npos;
  MPI_Finalize();
  return has_noticed;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool is_refused_before = skr_mpi_init(MPI_COMM_WORLD) == SKR_ERROR_ARGUMENT;
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  skerry::mpi::init(MPI_COMM_WORLD);
  if (ranks::rank() == 0) {
    std::cout << ranks::count() << " ranks on " << skerry::setting("device") << "\n" << std::flush;
  } else {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new Failures);
  }
  const int status = RUN_ALL_TESTS();
  if (!notices_a_rank_that_finalizes() || !is_refused_before ||
      skr_mpi_init(MPI_COMM_WORLD) != SKR_ERROR_ARGUMENT) {
    std::cout << "A call outside MPI's lifetime, or a rank's end, went unnoticed.\n";
    return 1;
  }
  return status;
} catch (const std::exception& error) {
  std::cout << error.what() << "\n";
  return 1;
}
