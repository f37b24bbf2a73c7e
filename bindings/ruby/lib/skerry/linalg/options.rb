# frozen_string_literal: true

module Skerry
  module Linalg
    # Reads numo-linalg's options, which are Strings or Symbols in either case.
    module Options
      TRIANGLES = { "U" => false, "L" => true, "upper" => false, "lower" => true }.freeze
      TRANSPOSITIONS = { "N" => :none, "T" => :plain, "C" => :conjugate }.freeze
      STRUCTURES = { "gen" => :general, "sym" => :symmetric, "her" => :hermitian,
                     "pos" => :positive }.freeze

      # The form, and whether q is wanted.
      QR_MODES = { "reduce" => [:complete, true], "economic" => [:reduced, true],
                   "r" => [:complete, false], "raw" => [:raw, true] }.each_value(&:freeze).freeze

      # Whether the vectors are complete, and whether they are wanted.
      SVD_JOBS = { "A" => [true, true], "S" => [false, true], "N" => [false, false] }
                 .each_value(&:freeze).freeze

      # The library chooses its own method, so these are only checked.
      SVD_DRIVERS = %w[svd sdd gesvd gesdd turbo].freeze
      LSTSQ_DRIVERS = %w[lsd lss lsy gelsd gelss gelsy].freeze

      VECTOR_NORMS = { "inf" => Float::INFINITY, "infinity" => Float::INFINITY,
                       "-inf" => -Float::INFINITY, "-infinity" => -Float::INFINITY }.freeze
      MATRIX_NORMS = { "fro" => :euclidean, "f" => :euclidean, "nuc" => :nuclear,
                       **VECTOR_NORMS }.freeze

      module_function

      def arrays(*values) = values.map { |value| NArray.cast(value) }

      def pick(keyword, value, table)
        table.fetch(value) do
          name = table.keys.find { |key| key.casecmp?(value.to_s) }
          name ? table[name] : refuse(keyword, value, table.keys)
        end
      end

      def lower?(uplo) = pick(:uplo, uplo, TRIANGLES)

      def check_driver(driver, names)
        refuse(:driver, driver, names) unless names.include?(driver.to_s.downcase)
      end

      # LAPACK's own names, such as "posv" and "getrf", start with the same two letters.
      def structure(driver)
        STRUCTURES.fetch(driver) do
          start = driver.to_s.downcase[/\A(gen?|sym?|her?|pos?)(?=(sv|tr[fi])?\z)/]
          name = STRUCTURES.keys.find { |key| start && key.start_with?(start) }
          name ? STRUCTURES[name] : refuse(:driver, driver, STRUCTURES.keys)
        end
      end

      # The first index and the count that a Range picks among +extent+, or a count of -1 for nil.
      def run_of(range, extent)
        return [0, -1] unless range
        raise TypeError, "vals_range is a Range, not #{range.inspect}" unless range.is_a?(Range)

        picked = Native.host_positions([extent])[range, false]
        [picked.empty? ? 0 : picked[0], picked.size]
      end

      def order(ord, axis_count)
        return ord || :euclidean if ord in nil | Numeric

        names = axis_count == 2 ? MATRIX_NORMS : VECTOR_NORMS
        Float(ord.to_s, exception: false) || pick(:ord, ord, names)
      end

      def refuse(keyword, value, names)
        raise ArgumentError, "#{keyword} must be one of #{names.join(", ")}, not #{value.inspect}"
      end
    end
    private_constant :Options
  end
end
