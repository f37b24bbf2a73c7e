# frozen_string_literal: true

module Skerry
  module NumoApi
    # The loans behind the pointers that one call of a native method takes.
    #
    # As in Numo, a pointer doesn't keep its array alive, or a solver that takes one to a new array
    # on each step would keep them all. The first few are kept anyway: gems forget to guard their
    # arguments, and Skerry collects garbage more often than Numo does.
    class PointerScope
      KEPT = 16
      KEY = :skerry_pointer_scope

      # Outside any method, as while a gem loads, a loan lasts as long as its array.
      def self.current = Thread.current[KEY] || (@endless ||= Endless.new)

      def self.open
        outer = Thread.current[KEY]
        scope = Thread.current[KEY] = new
        yield
      ensure
        Thread.current[KEY] = outer
        scope&.close
      end

      def initialize
        @copies = {}.compare_by_identity
        @readable = {}.compare_by_identity
        @writable = {}.compare_by_identity
      end

      def loan(array, writes)
        @copies[array]&.renew(writes) || @writable[array] || (@readable[array] unless writes) ||
          keep(array, writes, NumoApi.loan(array, writes))
      end

      # Only a copy's release can raise.
      def close
        (@readable.values + @writable.values).each(&:release)
        release_copies(@copies.values) unless @copies.empty?
      end

      private

      def keep(array, writes, loan)
        return @copies[array] = loan if loan.is_a?(CopiedLoan)

        weaken if !@first && @readable.size + @writable.size >= KEPT
        (writes ? @writable : @readable)[array] = loan.tie
      end

      def weaken
        @first = [@readable, @writable]
        @readable, @writable = @first.map do |loans|
          ObjectSpace::WeakMap.new.tap { |weak| loans.each { |array, loan| weak[array] = loan } }
        end
      end

      def release_copies(copies)
        copies.shift.release until copies.empty?
      ensure
        release_copies(copies) unless copies.empty?
      end

      # Nothing would tell when to store a copy back, or to let it go.
      class Endless < PointerScope
        def initialize
          super
          weaken
        end

        private

        def keep(array, writes, loan)
          return super unless loan.is_a?(CopiedLoan)

          raise NotSupportedError, "outside a native method, a gem can take a pointer only to a " \
                                   "contiguous array that isn't a Bit"
        end
      end
    end
  end
end
