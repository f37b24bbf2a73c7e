# frozen_string_literal: true

module Skerry
  module Objects
    # An RObject's reductions and running totals. The options are those of the other types.
    module Reductions
      def sum(*axes, **options) = reduced(axes, **options) { |run| run.inject(:+) || 0 }
      def prod(*axes, **options) = reduced(axes, **options) { |run| run.inject(:*) || 1 }
      def mean(*axes, **options) = reduced(axes, **options) { |run| average(run) }
      def var(*axes, **options) = reduced(axes, **options) { |run| variance(run) }
      def stddev(*axes, **options) = reduced(axes, **options) { |run| Math.sqrt(variance(run)) }

      def rms(*axes, **options)
        reduced(axes, **options) { |run| Math.sqrt(average(run.map { _1.abs**2 })) }
      end

      def min(*axes, **options) = extremes(axes, :<, **options) { |run, index| run[index] }
      def max(*axes, **options) = extremes(axes, :>, **options) { |run, index| run[index] }
      def ptp(...) = max(...) - min(...)
      def argmin(*axes, **options) = indices(extremes(axes, :<, **options) { |_, index| index })
      def argmax(*axes, **options) = indices(extremes(axes, :>, **options) { |_, index| index })
      def min_index(*axes, **options) = extreme_positions(axes, :<, **options)
      def max_index(*axes, **options) = extreme_positions(axes, :>, **options)

      def cumsum(*axes, axis: nil, nan: false) = cumulated(reduced_axes(axes, axis), nan, :+)
      def cumprod(*axes, axis: nil, nan: false) = cumulated(reduced_axes(axes, axis), nan, :*)

      def mulsum(other, ...) = (unmarked * other).sum(...)

      def dot(other)
        other = self.class.asarray(other)
        return mulsum(other, axis: -1) if other.ndim == 1

        other = other[false, :new, true, true] if ndim > 1
        self[false, :new].mulsum(other, axis: -2)
      end

      private

      def average(run) = (run.inject(:+) || 0) / run.size.to_f

      def variance(run)
        centre = average(run)
        run.sum { |element| (element - centre).abs**2 } / [run.size - 1.0, 0.0].max
      end

      def indices(found) = found.is_a?(NArray) ? Positions.narrowed(self, found) : found

      # The view that has +axes+ last, and how many elements those hold.
      def with_last(array, axes)
        return [array, size] unless axes

        [array.transpose(*Array(0...ndim) - axes, *axes), shape.values_at(*axes).inject(:*)]
      end

      def runs(array, axes)
        ordered, length = with_last(array, axes)
        ordered.send(:elements).each_slice(length)
      end

      def each_run(arguments, axis, keepdims, &)
        axes = reduced_axes(arguments, axis)
        like(runs(self, axes).map(&), Axes.reduced_shape(shape, axes, keepdims)).extract
      end

      def reduced(arguments, axis: nil, keepdims: false, nan: false)
        each_run(arguments, axis, keepdims) { |run| yield(nan ? run.reject { nan?(_1) } : run) }
      end

      # Yields each run, and where its extreme is.
      def extremes(arguments, order, axis: nil, keepdims: false, nan: false)
        each_run(arguments, axis, keepdims) do |run|
          yield run, (run.index { nan?(_1) } if nan) || extreme_of(run, order)
        end
      end

      def extreme_of(run, order)
        run.each_index.inject do |best, index|
          if run[index].public_send(order,
                                    run[best]) || (nan?(run[best]) && !nan?(run[index]))
            index
          else
            best
          end
        end
      end

      def extreme_positions(arguments, order, axis: nil, **options)
        places = runs(Native.host_positions(shape), reduced_axes(arguments, axis)).to_a
        indices(extremes(arguments, order, axis:, **options) { |_, index| places.shift[index] })
      end

      def cumulated(axes, nan, operator)
        deliver do
          totals = runs(self, axes).flat_map { |run| running_totals(run, nan, operator) }
          dup.tap { |result| with_last(result, axes)[0].assign(totals) }
        end
      end

      def running_totals(run, nan, operator)
        run.drop(1).each_with_object(run.first(1)) do |element, totals|
          skipped = nan && [element, totals.last].find { nan?(_1) }
          next totals << totals.last.public_send(operator, element) unless skipped

          totals << (nan?(element) ? totals.last : element)
        end
      end
    end
  end
end
