# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "test_case"
require "numo/linalg"

class NumoLinalgTest < NumoTest
  L = Numo::Linalg

  def test_it_exists_only_once_it_is_required_by_any_of_its_names
    %w[numo/linalg numo/linalg/alt numo/linalg/autoloader].each do |feature|
      assert_equal %w[nil -2.0], numo("p defined?(Numo::Linalg); require '#{feature}'; " \
                                      "p Numo::Linalg.det([[1, 2], [3, 4]]).round(9)")
    end
  end

  def test_it_has_skerrys_functions_and_products
    assert_close [1, 2], L.solve(DFloat[[2, 1], [1, 3]], [4, 7], driver: "sym")
    assert_array DFloat, [[7, 10], [15, 22]], L.matmul(Int32[[1, 2], [3, 4]], [[1, 2], [3, 4]])
    assert_equal 11, L.dot([1, 2], [3, 4])
    assert_close [2, 3], L.eigvalsh(DFloat[1, 3, 2].diag, vals_range: [1, 2])
    assert_close 3, L.norm(DFloat.ones(3, 1, 3))
    assert_empty L.lstsq(DFloat.eye(2), [1, 2])[1]
    assert_close 5, Class.new { include L }.new.norm([3, 4])
  end

  def test_a_large_problem_runs_where_its_arrays_are
    matrix = DFloat.eye(600) * 2
    inverse = L.inv(matrix)
    assert_equal [matrix.device, 300], [inverse.device, inverse.sum]
  end

  def test_its_failures_are_lapack_errors
    [DFloat.zeros(3, 3), DFloat[[1, 2], [2, 4]], counting(DFloat, 3, 3) + 1].each do |matrix|
      assert_error(L::LapackError, "singular") { L.solve(matrix, matrix[0, true]) }
      assert_error(L::LapackError, "singular") { L.inv(matrix) }
    end
    assert_error(L::LapackError, "positive definite") { L.cholesky(-DFloat.eye(2)) }
  end

  def test_a_matrix_that_is_singular_only_by_rounding_is_solved_with_one_warning
    vectors = DFloat[[0, 0], [0.1, 0.7], [0.3, 0.9], [0.7, 0.2], [1.1, 0.13]]
    gram = vectors.dot(vectors.transpose)
    b = gram.dot(DFloat[0, 1, 2, 3, 4])
    assert_raises(LinalgError) { Linalg.solve(gram, b) }
    assert_output(nil, /\A.*singular to working precision.*\n\z/) do
      Thread.new { 2.times { assert_close b, gram.dot(L.solve(gram, b)) } }.join
    end
  end

  def test_a_missing_function_names_the_gem_that_has_it
    assert_error(NoMethodError, "expm", "numo-linalg-alt") { L.expm(DFloat.eye(2)) }
    assert_error(NameError, "Lapack", "numo-linalg-alt") { L::Lapack }
  end

  def test_an_installed_gem_supplies_the_rest
    Dir.mktmpdir do |folder|
      FileUtils.mkdir_p("#{folder}/numo/linalg")
      File.write("#{folder}/numo/linalg/version.rb", "module Numo::Linalg; VERSION = '7'; end")
      File.write("#{folder}/numo/linalg.rb", <<~RUBY)
        module Numo::Linalg
          module_function
          def det(_) = :theirs
          def twice_det(a) = 2 * det(a)
        end
      RUBY
      assert_equal %w[7 3.0 6.0], numo(<<~RUBY)
        $LOAD_PATH << #{folder.inspect}
        require "numo/linalg"
        puts Numo::Linalg::VERSION, Numo::Linalg.det([[3]]), Numo::Linalg.twice_det([[3]])
      RUBY
    end
  end
end
