# frozen_string_literal: true

# Compiles and starts the manual's programs with the MPI that a build uses.
class MpiTools
  WRAPPERS = { "cc" => "mpicc", "c++" => "mpicxx", "gfortran" => "mpifort" }.freeze
  FORTRAN = %w[-Ibuild/fortran/mpi/gfortran -lskerry_mpi_gfortran].freeze

  def initialize(build)
    @cache = File.read("#{build}/CMakeCache.txt")
  end

  # Takes a command for a program without MPI.
  def wrap(command)
    compiler, *words = command
    ours = [*(FORTRAN if compiler == "gfortran"), "-I#{Example::ROOT}/mpi/include", "-lskerry_mpi"]
    [entry("MPI_C_COMPILER").sub(%r{mpicc(?=[^/]*\z)}, WRAPPERS.fetch(compiler)),
     *words.insert(words.index { _1.start_with?("example.") } + 1, *ours)]
  end

  def launcher
    ["env", "MPIEXEC=#{entry("MPIEXEC_EXECUTABLE")}", "#{Example::ROOT}/scripts/mpi-launch", "3"]
  end

  private

  def entry(name) = @cache[/^#{name}:\w+=(.*)/, 1]
end
