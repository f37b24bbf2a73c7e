# frozen_string_literal: true

module Skerry
  module Objects
    # Indexing and rearranging an RObject, by doing the same to the positions of its elements.
    module Views
      def [](*indices)
        picked = plain_position(indices) || positions[*indices]
        picked.is_a?(Integer) ? owner.slot(picked) : shown(picked)
      end

      def []=(*indices, value)
        picked = plain_position(indices) || (indices.empty? ? positions : positions[*indices])
        check_writable
        if picked.is_a?(Integer)
          owner.fill_slots([picked],
                           [value.is_a?(NArray) ? value.send(:only_element, Object) : value])
        else
          shown(picked).store(value)
        end
      end

      def view = shown(positions)
      def flatten = shown(positions.flatten)
      def at(...) = shown(positions.at(...))
      def broadcast_to(...) = shown(positions.broadcast_to(...))
      def diagonal(...) = shown(positions.diagonal(...))
      def transpose(...) = shown(positions.transpose(...))
      def contiguous? = positions.contiguous?
      def fortran_contiguous? = positions.fortran_contiguous?

      def delete(...) = shown(positions.delete(...)).dup
      def repeat(...) = shown(positions.repeat(...)).dup
      def reshape(...) = shown(positions.reshape(...)).dup
      def tile(...) = shown(positions.tile(...)).dup

      def reshape!(*extents)
        reshaped = positions.view.reshape!(*extents)
        view? ? show(owner, reshaped) : take_shape(reshaped)
      end

      def concatenate(*arrays, axis: 0) = self.class.concatenate([self, *arrays], axis:)

      def insert(indices, values, axis: nil)
        self.class.send(:rearranged, [self, self.class.cast(values)]) do |own, added|
          own.insert(indices, added, axis:)
        end
      end

      def triu(offset = 0) = zeroed(Bit.ones(shape).triu(offset))
      def tril(offset = 0) = zeroed(Bit.ones(shape).tril(offset))

      private

      def positions = view_positions || Native.host_positions(shape)
      def shown(picked) = self.class.allocate.show(owner, picked)
      def zeroed(kept) = dup.tap { |copy| copy[~kept] = 0 }
      def in_a_row = shown(positions.send(:in_a_row))

      # Loops over the elements of an array that isn't a view need no array of positions.
      def plain_position(indices)
        return if view? || !indices.all?(Integer)
        return indices[0] if indices.one?

        position_within(indices, shape) if indices.size == ndim
      end

      def position_within(indices, extents)
        indices.zip(extents).inject(0) do |position, (index, extent)|
          break unless index >= -extent && index < extent

          (position * extent) + (index % extent)
        end
      end
    end
  end
end
