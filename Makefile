# Everyday commands, over CMake and Ninja in build/. An option that a target turns on stays on.
# CMAKE_FLAGS adds others, as in: make CMAKE_FLAGS=-DSKERRY_WERROR=ON

PREFIX ?= /usr/local
IMAGE ?= examples/data/camera.png
OUTPUT ?= build/edges.png

# Paths reach the shell through the environment, unexpanded, so they may hold any character.
override PREFIX := $(value PREFIX)
override IMAGE := $(value IMAGE)
override OUTPUT := $(value OUTPUT)
export PREFIX IMAGE OUTPUT

configure := scripts/configure $(CMAKE_FLAGS)
with_tests := -DSKERRY_RUBY=ON -DSKERRY_FORTRAN=ON -DSKERRY_MPI=ON -DSKERRY_EXAMPLES=ON -DSKERRY_TESTS=ON

.PHONY: all api-record sanitize test demo bench lint install gem source-gem deb gpu-kit clean
.NOTPARALLEL:

all:
	@scripts/install-packages library gem
	@$(configure) -DSKERRY_RUBY=ON
	@cmake --build build

# Verbose, so that each suite's own totals and skipped cases show.
test:
	@scripts/install-packages library gem fortran mpi examples tests packages python
	@scripts/install-python-packages build/test-venv 'numpy>=2.2.5' 'scipy>=1.13' pillow
	@$(configure) $(with_tests)
	@scripts/install-libdevice
	@cmake --build build
	@ctest --test-dir build --verbose --no-tests=error --parallel "$$(nproc)"

# The demo needs no Ruby, so a new build folder starts without the gem.
demo:
	@scripts/install-packages library examples
	@$(configure) -DSKERRY_EXAMPLES=ON $(if $(wildcard build/build.ninja),,-DSKERRY_RUBY=OFF)
	@cmake --build build --target skerry-demo
	@build/bin/skerry-demo "$${IMAGE:-examples/data/camera.png}" "$$OUTPUT"

bench:
	@scripts/install-packages library gem fortran mpi python
	@scripts/install-python-packages build/venv numpy scipy opencv-python-headless numexpr || \
	  echo "Going on without the peers that couldn't be installed."
	@$(configure) -DSKERRY_RUBY=ON -DSKERRY_FORTRAN=ON -DSKERRY_MPI=ON -DSKERRY_BENCHMARKS=ON
	@scripts/install-libdevice
	@cmake --build build
	@bench/run

# clang-tidy reads every program's flags, and the generated headers.
lint:
	@scripts/install-packages library gem fortran mpi examples tests python lint
	@$(configure) $(with_tests) -DSKERRY_BENCHMARKS=ON
	@cmake --build build --target skerry
	@scripts/lint

# The prefix is configured, not just given to the installer, because libVector records it.
install:
	@scripts/install-packages library gem
	@prefix=$$(realpath -ms -- "$$PREFIX") && \
	  $(configure) -DSKERRY_RUBY=ON -DCMAKE_INSTALL_PREFIX="$$prefix"
	@cmake --build build
	@cmake --install build

# These three write to build/packages.
gem:
	@scripts/install-packages library gem packages
	@rubies=$$(scripts/install-rubies) && $(configure) -DSKERRY_RUBY=ON -DSKERRY_OTHER_RUBIES="$$rubies"
	@cmake --build build --target skerry_rubies
	@scripts/make-gem precompiled

source-gem:
	@scripts/install-packages gem
	@scripts/make-gem source

deb:
	@scripts/install-packages library gem fortran packages
	@$(configure) -DSKERRY_RUBY=ON -DSKERRY_FORTRAN=ON -DCMAKE_INSTALL_PREFIX=/usr
	@cmake --build build
	@cd build && cpack

# Adds what has become public to tests/compatibility/api.txt.
api-record: all
	@ruby -I build/ruby tests/compatibility/surface.rb

sanitize:
	@scripts/install-packages library gem fortran examples tests
	@$(configure) $(with_tests)
	@cmake --build build --target api_tests
	@scripts/sanitize address thread

gpu-kit:
	@scripts/install-packages library gem fortran mpi examples tests python kit
	@$(configure) $(with_tests) -DSKERRY_BENCHMARKS=ON
	@scripts/install-libdevice
	@cmake --build build
	@scripts/make-gpu-kit

clean:
	rm -rf build gpu-kit
