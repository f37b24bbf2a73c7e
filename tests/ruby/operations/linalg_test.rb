# frozen_string_literal: true

require_relative "../test_case"

# Values are worked by hand, or checked by multiplying the factors back together.
class LinalgTest < SkerryTest
  POSITIVE = [[4, 2], [2, 10]].freeze
  TALL = [[1, 0], [1, 1], [1, 2]].freeze
  SINGULAR = [[1, 2], [2, 4]].freeze

  # Which calls need LAPACK depends on the device and on the sizes.
  def capture_exceptions
    super do
      yield
    rescue Skerry::NoDeviceError => e
      e.message.include?("LAPACK") ? skip("LAPACK isn't installed") : raise
    end
  end

  def test_solve_takes_a_vector_or_columns_and_broadcasts_a_batch
    assert_close [1, -1], Linalg.solve(POSITIVE, [2, -8])
    assert_close [[[1], [-1]], [[2], [-8]]], Linalg.solve([POSITIVE, [[1, 0], [0, 1]]], [[2], [-8]])
    assert_close [[-2, 1], [1.5, -0.5]], Linalg.inv([[1, 2], [3, 4]])
    assert_close [[-1i, 0], [0, 0.5]], Linalg.inv([[1i, 0], [0, 2]])
  end

  def test_the_type_is_the_narrowest_that_holds_both_operands
    { [SFloat, SFloat] => SFloat, [SFloat, SComplex] => SComplex, [Int32, UInt8] => DFloat,
      [SComplex, DFloat] => DComplex }.each do |(left, right), type|
      assert_instance_of type, Linalg.solve(left.cast(POSITIVE), right[1, 2])
    end
  end

  def test_a_driver_reads_only_its_triangle
    assert_close [1, -1], Linalg.solve([[4, 2], [NAN, 10]], [2, -8], driver: "pos")
    assert_close [1, 0], Linalg.solve([[1, NAN], [2i, 1]], [1, 2i], driver: :sym, uplo: :L)
    assert_close [1, 0], Linalg.solve([[1, 2i], [NAN, 1]], [1, -2i], driver: "hesv")
    assert_close Linalg.inv(POSITIVE), Linalg.inv([[4, 2], [0, 10]], driver: "potrf")
  end

  def test_triangular_systems
    a = [[2, 1i], [3, 4]]
    assert_close [1, 1], Linalg.solve_triangular(a, [2 + 1i, 4])
    assert_close [1, 1], Linalg.solve_triangular(a, [2, 7], lower: true)
    assert_close [1, 1], Linalg.solve_triangular(a, [2, 4 + 1i], trans: "T")
    assert_close [1, 1], Linalg.solve_triangular(a, [1, 1 - 1i], trans: "C", unit_diagonal: true)
  end

  def test_determinants_are_numbers_unless_there_is_a_batch
    assert_close [-2, 2i], [Linalg.det([[1, 2], [3, 4]]), Linalg.det([[1i, 0], [0, 2]])]
    assert_close [36, 0], Linalg.det([POSITIVE, SINGULAR])
    assert_close [-1, Math.log(2)], Linalg.slogdet([[1, 2], [3, 4]])
    assert_equal [0, -Float::INFINITY], Linalg.slogdet(SINGULAR)
  end

  def test_cholesky_gives_the_upper_factor_unless_told_otherwise
    assert_close [[2, 1], [0, 3]], Linalg.cholesky(POSITIVE)
    lower = Linalg.cho_fact(POSITIVE, uplo: "L")
    assert_close [[2, 0], [1, 3]], lower
    assert_close [1, -1], Linalg.cho_solve(lower, [2, -8], uplo: "L")
  end

  def test_lu_gives_p_l_and_u
    a = [[1, 2], [2, 1], [4, 4]]
    p, l, u = Linalg.lu(a)
    assert_close a, p.dot(l).dot(u)
    assert_equal [l.tril, u.triu], [l, u]
    assert_close [p.dot(l).to_a, u.to_a].flatten, Linalg.lu(a, permute_l: true).map(&:to_a).flatten
  end

  def test_qr_is_complete_unless_it_is_economic
    { "reduce" => [[3, 3], [3, 2]], economic: [[3, 2], [2, 2]] }.each do |mode, shapes|
      q, r = Linalg.qr(TALL, mode:)
      assert_equal shapes, [q.shape, r.shape]
      assert_close TALL, q.dot(r.triu)
    end
    assert_close Linalg.qr(TALL)[1], Linalg.qr(TALL, mode: "r")
    assert_equal [[3, 2], [2]], Linalg.qr(TALL, mode: "raw").map(&:shape)
  end

  def test_svd_gives_the_values_first
    assert_equal [[2], [3, 3], [2, 2]], Linalg.svd(TALL).map(&:shape)
    s, u, vt = Linalg.svd(TALL, job: "S", driver: "sdd")
    assert_close TALL, (u * s).dot(vt)
    assert_equal [nil, nil], Linalg.svd(TALL, job: "N").drop(1)
    assert_close [3, 2], Linalg.svdvals([[0, 2i], [-3, 0]])
  end

  def test_hermitian_eigenvalues_ascend_and_can_be_picked
    a = DComplex[[2, 1i], [-1i, 2]]
    values, vectors = Linalg.eigh(a)
    assert_close [1, 3], values
    assert_close vectors * values, a.dot(vectors)
    assert_equal [[1], [2, 1]], Linalg.eigh(a, vals_range: 1..1).map(&:shape)
    assert_nil Linalg.eigh(a, vals_only: true)[1]
    assert_close [1.5], Linalg.eigvalsh(a.tril, [[2, 0], [0, 2]], vals_range: 1...2, uplo: "L")
  end

  def test_eig_gives_values_then_left_and_right_vectors
    a = DFloat[[0, -2], [0.5, 0]]
    values, left, right = Linalg.eig(a, left: true)
    assert_close right * values, a.dot(right)
    assert_close left * values.conj, a.transpose.dot(left)
    assert_nil Linalg.eig(a)[1]
    assert_close [-1i, 1i], Linalg.eigvals(a).to_a.sort_by(&:imag)
  end

  def test_least_squares_has_residuals_only_for_a_tall_matrix_of_full_rank
    x, residuals, rank, s = Linalg.lstsq(TALL, [0, 3, 0])
    assert_close [1, 0, 6, 2], [*x.to_a, residuals, rank]
    assert_close Linalg.svdvals(TALL), s
    x, residuals, rank = Linalg.lstsq([[1, 1]] * 3, [[2]] * 3)
    assert_close [[1], [1]], x
    assert_equal [nil, 1], [residuals, rank]
    assert_equal [[2, 2], [2], [2], [2, 2]], Linalg.lstsq([TALL, TALL], [0, 3, 0]).map(&:shape)
  end

  def test_pinv_and_rank_take_singular_matrices_and_cutoffs
    assert_close [[0.04, 0.08], [0.08, 0.16]], Linalg.pinv(SINGULAR)
    assert_close [[1, 0], [0, 0]], Linalg.pinv([[1, 0], [0, 0.01]], rcond: 0.1)
    assert_equal [2, 1], Linalg.matrix_rank([POSITIVE, SINGULAR]).to_a
    assert_equal [1, 1], [Linalg.matrix_rank(POSITIVE, tol: 5), Linalg.matrix_rank([0, 2])]
  end

  def test_norms_of_vectors_and_matrices
    { nil => 5, 1 => 7, 0 => 2, 3 => 91**(1.0 / 3), "inf" => 4, :"-inf" => 0,
      Float::INFINITY => 4 }.each { |ord, norm| assert_close norm, Linalg.norm([3, 0, -4i], ord) }
    a = [[3, 0], [4, 5]]
    { nil => 50**0.5, "fro" => 50**0.5, 1 => 7, "-1" => 5, "inf" => 9, 2 => 45**0.5,
      "nuc" => 80**0.5 }.each { |ord, norm| assert_close norm, Linalg.norm(a, ord) }
    assert_close [[5, 5]], Linalg.norm(a, axis: 0, keepdims: true)
    assert_close [9], Linalg.norm([a], 1, axis: [2, 1])
    assert_close [50**0.5], Linalg.norm([a])
  end

  def test_results_are_arrays_of_their_own
    a = DFloat.new(12, 12).rand
    before = a.to_a
    [*Linalg.qr(a), *Linalg.svd(a), Linalg.inv(a)].each do |result|
      assert_equal result.to_a.flatten, result.reshape!(result.size).to_a
      result.fill(0)
    end
    assert_equal before, a.to_a
  end

  def test_a_failure_names_its_cause_and_its_matrix
    assert_operator LinalgError, :<, Skerry::Error
    assert_error(LinalgError, "singular", "2") { Linalg.inv([POSITIVE, POSITIVE, SINGULAR]) }
    assert_error(LinalgError, "positive definite") { Linalg.cholesky([[1, 2], [2, 1]]) }
    assert_error(LinalgError, "NaN") { Linalg.svd([[1, NAN]]) }
  end

  def test_bad_shapes_and_options_are_named
    assert_raises(NArray::ShapeError) { Linalg.inv(TALL) }
    assert_raises(NArray::ShapeError) { Linalg.solve(POSITIVE, [1, 2, 3]) }
    assert_raises(NArray::CastError) { Linalg.solve(POSITIVE, nil) }
    assert_error(ArgumentError, "driver", '"fast"') { Linalg.inv(POSITIVE, driver: "fast") }
    assert_error(ArgumentError, "uplo", '"X"') { Linalg.cholesky(POSITIVE, uplo: "X") }
    assert_error(ArgumentError, "economic", '"thin"') { Linalg.qr(TALL, mode: "thin") }
    assert_error(ArgumentError, "ord", '"fro"') { Linalg.norm([1, 2], "fro") }
    assert_raises(NArray::DimensionError) { Linalg.norm([1, 2], axis: 1) }
  end
end
