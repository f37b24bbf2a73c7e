# frozen_string_literal: true

require_relative "near_singular"

module Skerry
  # The functions of Numo::Linalg.
  module NumoLinalg
    # Skerry::Linalg's functions under numo-linalg's exceptions.
    module Forwarding
      def det(*arguments, **options)
        Linalg.public_send(__callee__, *arguments, **options)
      rescue LinalgError => e
        raise Numo::Linalg::LapackError, e.message
      rescue NArray::DimensionError => e
        raise ArgumentError, e.message
      end
      (Linalg.singleton_methods - [:det]).each { |name| alias_method name, :det }
    end

    # What Numo::Linalg has beyond those, or does otherwise.
    module Functions
      include Forwarding

      def dot(a, b)
        a, b = [a, b].map { |operand| NArray.asarray(operand) }
        type = Native.promote([a, b])
        (type.const_defined?(:EPSILON) ? a : DFloat.cast(a)).dot(b)
      end

      def matmul(a, b)
        ranks = [a, b].map { |operand| NArray.cast(operand).ndim }
        if ranks.min < 2
          raise ArgumentError,
                "each operand must be 2-dimensional or a batch, not of #{ranks} axes"
        end

        dot(a, b)
      end

      def solve(a, b, driver: "gen", uplo: "U")
        super
      rescue Numo::Linalg::LapackError
        (NearSingular.solve(a, b) if driver.to_s.match?(/\Age/i)) || raise
      end

      # The range may also be its first and last index.
      def eigh(*matrices, vals_range: nil, **options)
        super(*matrices, vals_range: NumoLinalg.range_of(vals_range), **options)
      end

      def eigvalsh(*matrices, vals_range: nil, **options)
        super(*matrices, vals_range: NumoLinalg.range_of(vals_range), **options)
      end
    end

    # Where numo-linalg-alt differs from the first numo-linalg.
    module Alternative
      # Where there are no residuals, they are an empty array.
      def lstsq(...) = super(...).tap { |results| results[1] ||= results[3].class[] }

      # With neither an order nor an axis, it takes all the elements as one vector.
      def norm(a, ord = nil, axis: nil, keepdims: false)
        a = NArray.asarray(a)
        return super if ord || axis || a.ndim <= 2

        length = super(a.flatten, keepdims:)
        keepdims ? length.reshape([1] * a.ndim) : length
      end
    end

    def self.range_of(indices) = indices.is_a?(Array) ? indices.first..indices.last : indices
  end
end
