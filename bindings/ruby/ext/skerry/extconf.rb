# frozen_string_literal: true

# Builds the extension for `gem install` and Bundler, and libskerry too unless --with-skerry-dir
# names an installed one.

require "etc"
require "mkmf"
require "tmpdir"

headers, libraries = dir_config("skerry")
append_cflags("-fvisibility=hidden")

# By itself mkmf looks only in this folder. It puts all the objects in one, so names must be unique.
# rubocop:disable Style/GlobalVars
$srcs = Dir.glob("**/*.c", base: __dir__)
$VPATH.concat(Dir.glob("*/", base: __dir__).map { |folder| "$(srcdir)/#{folder.chop}" })
# rubocop:enable Style/GlobalVars

if headers || libraries
  unless have_header("skerry/skerry.h") && have_library("skerry", "skr_version")
    abort "Skerry's header or library isn't in #{headers} and #{libraries}. " \
          "Run `make install PREFIX=DIR` in its source, or leave out --with-skerry-dir."
  end
  append_ldflags("-Wl,-rpath,#{libraries.quote}") if libraries
  create_makefile("skerry/native")
  exit
end

root = File.expand_path("../../../..", __dir__)
library = Dir.mktmpdir("skerry") do |build|
  unless system("cmake", "-S", root, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
                "-DSKERRY_RUBY=OFF", "-DSKERRY_FORTRAN=OFF", "-DSKERRY_MPI=OFF")
    packages = File.read("#{root}/scripts/install-packages").scan(/^library +(\S+)/)
    abort "Skerry needs CMake 3.22, Ninja, GCC 11 or Clang 16, fmt 8.1, Highway 1.0.3 and " \
          "SLEEF 3.5, or later ones; any message above names what is missing or too old. " \
          "On Debian 12, Ubuntu 24.04 or later, run: " \
          "sudo apt-get install #{packages.join(" ")}"
  end
  jobs = ENV.fetch("CMAKE_BUILD_PARALLEL_LEVEL", Etc.nprocessors.to_s)
  system("cmake", "--build", build, "--target", "skerry", "--parallel", jobs) or
    abort "libskerry didn't compile: the compiler's messages are above."
  name = File.readlink("#{build}/lib/libskerry.so")
  FileUtils.cp("#{build}/lib/#{name}", ".")
  name
end

create_makefile("skerry/native") { |head| head << <<~MAKE }
  INCFLAGS += -I$(srcdir)/../../../../include
  LOCAL_LIBS += ./#{library} -Wl,-rpath,'$$ORIGIN'
MAKE
File.write("Makefile", <<~MAKE, mode: "a")
  install: install-library
  install-library: install-so
  \t$(INSTALL_PROG) #{library} $(RUBYARCHDIR)
MAKE
