# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "tmpdir"
require_relative "example"
require_relative "mpi_tools"

Minitest.after_run { ManualTest::SKIPS.each { puts "Skipped #{_1}" } }

# Builds and runs each program in the manual as a reader would, against the build in SKERRY_BUILD.
class ManualTest < Minitest::Test
  BUILD = File.expand_path(ENV.fetch("SKERRY_BUILD"))
  REPORT = IO.popen(["#{BUILD}/bin/skerry", "info"], &:read)
  PRESENT = { nil => true, "the real Numo" => Gem.find_files("numo/narray.rb").any?,
              "vips" => Gem.find_files("vips.rb").any?, "ffi" => Gem.find_files("ffi.rb").any?,
              "rubyzip" => Gem.find_files("zip.rb").any?,
              "MPI" => File.exist?("#{BUILD}/lib/libskerry_mpi.so"),
              "a GPU" => REPORT.match?(/^in use +cuda/) }.freeze
  SKIPS = [] # rubocop:disable Style/MutableConstant
  LINK = %W[-Iinclude -Lbuild/lib -lskerry -Xlinker -rpath=#{BUILD}/lib].freeze
  STRICT = %w[-Wall -Wextra -Werror].freeze
  # For each language: its file, and the command that compiles or runs that.
  TOOLS = {
    "c" => ["example.c", "cc", "-std=c99", *STRICT, "example.c", *LINK],
    "cpp" => ["example.cpp", "c++", "-std=c++17", *STRICT, "example.cpp", *LINK],
    "cuda" => ["example.cu", "nvcc", "-std=c++17", "example.cu", *LINK],
    "fortran" => ["example.f90", "gfortran", "example.f90", "-Ibuild/fortran/gfortran",
                  "-lskerry_gfortran", *LINK],
    "cuf" => ["example.cuf", "#{BUILD}/bin/skerry-cuf", "example.cuf"],
    "ruby" => ["example.rb", File.readlink("/proc/self/exe"), "-I", "build/ruby", "example.rb"],
    "python" => ["example.py", "python3", "example.py"]
  }.freeze

  Example.all.each do |example|
    define_method("test_#{example.name}") do
      Dir.mktmpdir do |folder|
        File.symlink(BUILD, "#{folder}/build")
        File.symlink("#{Example::ROOT}/include", "#{folder}/include")
        File.symlink("#{Example::ROOT}/examples", "#{folder}/examples")
        Dir.chdir(folder) { check(example, *prepare(example)) }
      end
    end
  end

  def test_a_wrong_comment_would_be_noticed
    pattern = Example.new("", "c", %(printf("%d", a); /* 12 */\n  p b # [1, 2]\n), nil).pattern
    assert_match pattern, "12\n[1,  2]\n"
    ["123\n[1, 2]\n", "-12\n[1, 2]\n", "[1, 2]\n12\n", "12\n"].each { refute_match pattern, _1 }
  end

  def test_every_link_leads_to_a_file_and_a_heading
    Dir["#{Example::ROOT}/{README,docs/*}.md"].each do |page|
      prose(page).scan(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/) do |file, anchor|
        target = file.empty? ? page : File.expand_path(file, File.dirname(page))
        assert_path_exists target, page
        assert_includes anchors(target), anchor, page if anchor
      end
    end
  end

  def teardown
    SKIPS << "#{name.delete_prefix("test_")}: #{failure.message}" if skipped?
  end

  private

  def prose(page) = File.read(page, encoding: "UTF-8").gsub(Example::BLOCK, "")

  def anchors(page)
    prose(page).scan(/^#+ (.*)/).flatten.map { _1.downcase.gsub(/[^\w -]/, "").tr(" ", "-") }
  end

  # Gives the command that runs the example.
  def prepare(example)
    language = example.code.include?("use skerry_cudafor") ? "cuf" : example.language
    file, *command = TOOLS.fetch(language) { flunk "a block needs a language that is known here" }
    File.write(file, example.program)
    return command if %w[ruby python].include?(language)
    return compile(command) unless example.need == "MPI"

    skip "it needs MPI" unless PRESENT["MPI"]
    MpiTools.new(BUILD).then { _1.launcher + compile(_1.wrap(command)) }
  end

  def compile(command)
    output, status = Open3.capture2e(*command)
    assert_predicate status, :success?, output
    ["./a.out"]
  rescue Errno::ENOENT
    skip "there is no #{File.basename(command.first)}"
  end

  def check(example, *command)
    skip "it needs #{example.need}" unless PRESENT.fetch(example.need)
    output, errors, status = Open3.capture3(*command)
    assert_predicate status, :success?, errors
    assert_match example.pattern, output
  end
end
