// Programs under OpenMP's pinning, control groups and ulimit, and with each kind of BLAS.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <map>

#include "process.hpp"

namespace clients {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

const auto is_right = AllOf(HasSubstr("sum 360000\n"), HasSubstr("product 600\n"));
const auto has_a_worker = HasSubstr(" cores for skerry\n");

int cores() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

Outcome run_on_cpu(Words command) {
  command.insert(command.begin(), {"-u", "SKERRY_THREADS", "SKERRY_DEVICE=cpu"});
  return run(command);
}

TEST(Machine, AThreadThatOpenMpPinnedDoesNotCostTheOtherCores) {
  const Outcome unpinned = run_on_cpu({SKERRY_CRAMPED});
  if (unpinned.out.find(" cores for skerry") == std::string::npos) {
    GTEST_SKIP() << "needs two cores";
  }
  const std::string threads = unpinned.out.substr(unpinned.out.find("\ncpu "), 32);
  for (const char* pinning : {"OMP_PROC_BIND=true", "OMP_PLACES=threads"}) {
    const Outcome outcome = run_on_cpu({pinning, "LD_PRELOAD=libgomp.so.1", SKERRY_CRAMPED});
    EXPECT_THAT(outcome.out,
                AllOf(is_right, HasSubstr("\n1 cores for cramped\n"), HasSubstr(threads),
                      HasSubstr(std::to_string(cores()) + " cores for skerry\n")))
        << pinning;
  }
}

TEST(Machine, AProcessThatWasGivenOneCoreKeepsToIt) {
  const std::string core = std::to_string(sched_getcpu());
  const Outcome outcome = run_on_cpu(
      {"OMP_PROC_BIND=true", "LD_PRELOAD=libgomp.so.1", "taskset", "-c", core, SKERRY_CRAMPED});
  EXPECT_THAT(outcome.out, AllOf(is_right, HasSubstr(", 1 thread\n"), Not(has_a_worker)));
}

TEST(Machine, WhereNoThreadCanStartEverythingRunsOnOne) {
  const Outcome outcome = run_on_cpu({SKERRY_CRAMPED, "threadless"});
  if (outcome.status == 77) {
    GTEST_SKIP() << "there is no other user for root to become";
  }
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, AllOf(is_right, Not(has_a_worker)));
}

TEST(Machine, WithLittleAddressSpaceACallWorksOrFailsAndNeverHangs) {
  for (const int mebibytes : {0, 2, 4, 5, 8, 16, 64, 128, 160, 200, 220, 260, 300, 400, 450, 600}) {
    const Outcome outcome = run_on_cpu({SKERRY_CRAMPED, "room", std::to_string(mebibytes << 20)});
    EXPECT_EQ(outcome.status, 0) << mebibytes << " MiB: " << outcome;
    if (mebibytes >= 128 + 4 * cores()) {
      EXPECT_THAT(outcome.out, is_right) << mebibytes << " MiB";
    } else {
      EXPECT_THAT(outcome.out, AnyOf(is_right, ContainsRegex("failed: .*memory")));
    }
  }
}

/// Runs commands in a namespace whose control groups are files that the test wrote.
class ControlGroups : public testing::Test {
 protected:
  void SetUp() override {
    if (under({}, {"true"}).status != 0) {
      GTEST_SKIP() << "this process may not mount files of its own";
    }
  }

  /// `membership` stands for /proc/self/cgroup.
  static Outcome under(const std::map<std::string, std::string>& files, const Words& program,
                       const std::string& membership = "0::/jobs/mine\n") {
    const ScratchFolder root;
    write_file(root / "membership", membership);
    write_file(root / "groups/cgroup.controllers", "");
    for (const auto& [name, contents] : files) {
      write_file(root / "groups" / name, contents + "\n");
    }
    Words command{"unshare",
                  "--mount",
                  "--map-root-user",
                  "sh",
                  "-ec",
                  R"(mount --bind "$0/groups" /sys/fs/cgroup
                     mount --bind "$0/membership" /proc/$$/cgroup
                     exec "$@")",
                  root.path()};
    command.insert(command.end(), program.begin(), program.end());
    return run_on_cpu(command);
  }
};

TEST_F(ControlGroups, ACpuQuotaSetsTheThreadCount) {
  if (cores() < 2) {
    GTEST_SKIP() << "needs two cores";
  }
  const auto has_one = AllOf(is_right, HasSubstr(", 1 thread\n"), Not(has_a_worker));
  const auto has_two = AllOf(is_right, HasSubstr(", 2 threads\n"), has_a_worker);
  EXPECT_THAT(under({{"cpu.max", "100000 100000"}}, {SKERRY_CRAMPED}).out, has_one);
  EXPECT_THAT(under({{"jobs/mine/cpu.max", "150000 100000"}}, {SKERRY_CRAMPED}).out, has_two);
  EXPECT_THAT(
      under({{"jobs/cpu.max", "5000 10000"}, {"jobs/mine/cpu.max", "max 100000"}}, {SKERRY_CRAMPED})
          .out,
      has_one);
  EXPECT_THAT(
      under({{"cpu/old/cpu.cfs_quota_us", "50000"}, {"cpu/old/cpu.cfs_period_us", "100000"}},
            {SKERRY_CRAMPED}, "4:cpu,cpuacct:/old\n")
          .out,
      has_one);
  EXPECT_THAT(
      under({{"cpu.max", "100000 100000"}}, {"env", "SKERRY_THREADS=2", SKERRY_CRAMPED}).out,
      has_two);
}

TEST_F(ControlGroups, PassingTheMemoryLimitIsAnErrorThatNamesIt) {
  const auto with = [](const std::string& in_use, const std::string& cached) {
    return under({{"jobs/memory.max", "1000000000"},
                  {"jobs/memory.swap.max", "0"},
                  {"jobs/memory.current", in_use},
                  {"jobs/memory.stat", "anon 1\ninactive_file " + cached}},
                 {SKERRY_CRAMPED, "pile"})
        .out;
  };
  EXPECT_THAT(with("600000000", "0"),
              AllOf(is_right, ContainsRegex("pile failed: .*control group limited to 1000000000")));
  EXPECT_THAT(with("600000000", "300000000"), HasSubstr("pile 1\n"));
}

TEST_F(ControlGroups, TheGemKeepsLessGarbageInASmallContainer) {
  if (!fs::exists(SKERRY_BUILD "/ruby/skerry/native.so")) {
    GTEST_SKIP() << "needs the gem";
  }
  const std::string script = R"(a = Skerry::DFloat.ones(1 << 19).eval
                                200.times { |i| (a + i).eval }
                                print Skerry.stats[:peak_bytes] >> 20)";
  const std::string gem = SKERRY_BUILD "/ruby";
  const Outcome outcome =
      under({{"memory.max", "268435456"}}, {SKERRY_RUBY, "-I", gem, "-rskerry", "-e", script});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_LE(std::stoi(outcome.out), 80);
}

TEST(Machine, InfoNamesTheBlasOrGivesTheCommandForAFastOne) {
  const ScratchFolder root;
  fs::create_directory(root / "lib");
  fs::create_symlink(root / "libblas.so.3", root / "lib/libopenblas.so.0");
  const auto line_with = [&](const std::string& source) {
    write_file(root / "blas.c", source);
    EXPECT_EQ(
        run({SKERRY_CC, "-shared", "-fPIC", root / "blas.c", "-o", root / "libblas.so.3"}).status,
        0);
    const std::string report = run_on_cpu({"LD_LIBRARY_PATH=" + (root / "lib").string(),
                                           SKERRY_BUILD "/bin/skerry", "info"})
                                   .out;
    const size_t start = report.find("\nBLAS ") + 1;
    return report.substr(start, report.find('\n', start) - start);
  };
  const std::string products =
      "void sgemm_(void) {} void dgemm_(void) {} void cgemm_(void) {} void zgemm_(void) {}";
  const auto advice = ContainsRegex("sudo .* install .*openblas");
  EXPECT_THAT(line_with(""), AllOf(HasSubstr("none"), advice));
  EXPECT_THAT(line_with(products), AllOf(HasSubstr("slow reference"), advice));
  EXPECT_THAT(
      line_with(products + R"(char* openblas_get_config(void) { return "OpenBLAS 9.9 X"; })"),
      testing::EndsWith("OpenBLAS 9.9, " + (root / "lib/libopenblas.so.0").string()));
}

TEST(Machine, LapackIsTheOneInTheBlasOrElseItsOwnLibrary) {
  const ScratchFolder root;
  const auto report_with = [&](const std::string& library, const std::string& source) {
    write_file(root / "source.c", source);
    EXPECT_EQ(run({SKERRY_CC, "-shared", "-fPIC", root / "source.c", "-o", root / library}).status,
              0);
    return run_on_cpu(
               {"LD_LIBRARY_PATH=" + root.path().string(), SKERRY_BUILD "/bin/skerry", "info"})
        .out;
  };
  const auto names = [&](const char* library) {
    return HasSubstr("\nLAPACK        " + (root / library).string());
  };
  const std::string products = "char sgemm_, dgemm_, cgemm_, zgemm_;";
  const std::string solvers = "char dgesdd_;";
  EXPECT_THAT(report_with("libopenblas.so.0", products + solvers), names("libopenblas.so.0"));
  EXPECT_THAT(report_with("liblapack.so.3", solvers), names("libopenblas.so.0"));
  EXPECT_THAT(report_with("libopenblas.so.0", products), names("liblapack.so.3"));
  EXPECT_THAT(report_with("liblapack.so.3", ""),
              ContainsRegex("LAPACK was not found; install it with: sudo .* install .*openblas"));
}

}  // namespace
}  // namespace clients
