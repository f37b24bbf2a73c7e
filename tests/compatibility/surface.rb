# frozen_string_literal: true

require_relative "c_surface"
require_relative "ruby_surface"

# All that a program can be written against, as lines to compare with the record.
module Surface
  ROOT = File.expand_path("../..", __dir__)
  RECORD = File.join(__dir__, "api.txt")
  # The lines of each library that a build may leave out.
  OPTIONAL = [/\Aexport libskerry_cuf/, /\A(?!fortran).*\bskr_mpi_/].freeze

  class << self
    def recorded = File.readlines(RECORD, chomp: true)

    def current(build)
      include_folder = "#{ROOT}/include"
      headers = ["#{include_folder}/skerry/skerry.h", "#{ROOT}/compat/vector/Vector.h"]
      [*headers.flat_map { CSurface.of_header(_1, include_folder) },
       *mpi_header(build, include_folder),
       *Dir["#{build}/lib/*.so"].flat_map { exports(_1) },
       *RubySurface.new("#{ROOT}/bindings/ruby/sig").lines, *fortran_names].uniq.sort
    end

    # The recorded lines that are gone, but for those of a library that this build leaves out.
    def missing(lines, recorded)
      recorded.grep_v(Regexp.union(OPTIONAL.reject { lines.any?(_1) })) - lines
    end

    private

    def mpi_header(build, include_folder)
      return [] unless File.exist?("#{build}/lib/libskerry_mpi.so")

      compiler = File.read("#{build}/CMakeCache.txt")[/^MPI_C_COMPILER:\w+=(.*)/, 1]
      CSurface.of_header("#{ROOT}/mpi/include/skerry/mpi.h", include_folder, compiler)
    end

    def exports(library)
      IO.popen(["nm", "-D", "--defined-only", "-j", library], &:readlines)
        .map { "export #{File.basename(library)} #{_1.chomp}" }
    end

    def fortran_names
      %w[bindings/fortran/src/skerry.f90 mpi/fortran/skerry_mpi.f90]
        .flat_map { File.read("#{ROOT}/#{_1}").gsub(/&\n/, "").scan(/only: (.*)/) }
        .flat_map { _1.first.split(",") }.map { "fortran #{_1.strip}" }
    end
  end
end

# Adds what is new to the record. It never takes a line out.
if $PROGRAM_NAME == __FILE__
  lines = Surface.recorded | Surface.current("#{Surface::ROOT}/build")
  File.write(Surface::RECORD, lines.sort.map { "#{_1}\n" }.join)
end
