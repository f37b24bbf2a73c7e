# frozen_string_literal: true

require_relative "linalg/options"

module Skerry
  # Linear algebra, with the names, arguments and order of results of numo-linalg. A matrix is the
  # last two axes, and the others are a batch. A result without axes is a Ruby number.
  module Linalg
    module_function

    # A +b+ with one axis is a column.
    def solve(a, b, driver: "gen", uplo: "U")
      Native.solve(*Options.arrays(a, b), Options.structure(driver), Options.lower?(uplo))
    end

    def inv(a, driver: "getrf", uplo: "U")
      Native.solve(NArray.cast(a), nil, Options.structure(driver), Options.lower?(uplo))
    end

    def solve_triangular(a, b, lower: false, trans: "N", unit_diagonal: false)
      transposition = Options.pick(:trans, trans, Options::TRANSPOSITIONS)
      Native.solve_triangular(*Options.arrays(a, b), lower, transposition, unit_diagonal)
    end

    def det(a) = Native.det(NArray.cast(a)).extract

    # The determinant's sign, and the logarithm of its magnitude.
    def slogdet(a) = Native.slogdet(NArray.cast(a)).map(&:extract)

    def cholesky(a, uplo: "U") = Native.cholesky(NArray.cast(a), Options.lower?(uplo))
    def cho_fact(a, uplo: "U") = Linalg.cholesky(a, uplo:)

    def cho_solve(factor, b, uplo: "U")
      Native.cho_solve(*Options.arrays(factor, b), Options.lower?(uplo))
    end

    # [p, l, u], or [p.dot(l), u].
    def lu(a, permute_l: false) = Native.lu(NArray.cast(a), permute_l).compact

    # [q, r], where q is square unless the mode is "economic". The mode "r" gives r alone, and "raw"
    # gives LAPACK's reflectors and their scales.
    def qr(a, mode: "reduce")
      form, wants_q = Options.pick(:mode, mode, Options::QR_MODES)
      factors = Native.qr(NArray.cast(a), form, wants_q)
      wants_q ? factors : factors[1]
    end

    # [s, u, vt]. The job "A" makes u and vt square, "S" thin, and "N" nil.
    def svd(a, driver: "svd", job: "A")
      Options.check_driver(driver, Options::SVD_DRIVERS)
      Native.svd(NArray.cast(a), *Options.pick(:job, job, Options::SVD_JOBS))
    end

    def svdvals(a, driver: "svd") = Linalg.svd(a, driver:, job: "N")[0]

    # [values, vectors] of a Hermitian matrix, ascending. +vals_range+ picks some by their indices.
    # rubocop:disable Lint/UnusedMethodArgument, Metrics/ParameterLists
    def eigh(a, b = nil, vals_only: false, vals_range: nil, uplo: "U", turbo: false)
      a = NArray.cast(a)
      Native.eigh(a, b && NArray.cast(b), Options.lower?(uplo), !vals_only,
                  *Options.run_of(vals_range, a.shape.last || 0))
    end
    # rubocop:enable Lint/UnusedMethodArgument, Metrics/ParameterLists

    def eigvalsh(a, b = nil, vals_range: nil, uplo: "U", turbo: false)
      Linalg.eigh(a, b, vals_only: true, vals_range:, uplo:, turbo:)[0]
    end

    # [values, left vectors, right vectors], all complex.
    def eig(a, left: false, right: true) = Native.eig(NArray.cast(a), left, right)
    def eigvals(a) = Linalg.eig(a, right: false)[0]

    # [x, residuals, rank, s]. The residuals are nil unless +a+ is tall, and either has full rank
    # or is a batch.
    def lstsq(a, b, driver: "lsd", rcond: -1)
      Options.check_driver(driver, Options::LSTSQ_DRIVERS)
      a, b = Options.arrays(a, b)
      x, residuals, rank, s = Native.lstsq(a, b, rcond || -1).map(&:extract)
      rows, columns = a.shape.last(2)
      [x, (residuals if rows > columns && (rank in NArray | ^columns)), rank, s]
    end

    def pinv(a, driver: "svd", rcond: nil)
      Options.check_driver(driver, Options::SVD_DRIVERS + Options::LSTSQ_DRIVERS)
      Native.pinv(NArray.cast(a), rcond || -1)
    end

    def matrix_rank(a, tol: nil, driver: "svd")
      Options.check_driver(driver, Options::SVD_DRIVERS)
      raise ArgumentError, "tol must be at least 0, not #{tol}" if tol in ...0

      Native.matrix_rank(NArray.cast(a), tol || -1).extract
    end

    # Of vectors along one axis, or of matrices along two: by default the last two.
    def norm(a, ord = nil, axis: nil, keepdims: false)
      a = NArray.asarray(a)
      axes = Array(axis || (a.ndim == 1 ? -1 : [-2, -1])).map { |item| Axes.one(a, item) }
      Native.norm(a, Options.order(ord, axes.size), axes, keepdims).extract
    end
  end
end
