# frozen_string_literal: true

module Skerry
  # The elements that index arrays or a mask pick from a base array, which isn't itself a selection.
  # The extension calls this for every NArray that stands for one.
  #
  # A read gathers the elements, and keeps them until the base's storage is next written to. One
  # that Ractors share is frozen, and keeps nothing new.
  class Selection
    class << self
      # The part of +base+ that a lone index array or mask picks.
      def flat(base, list)
        if list.is_a?(Bit)
          check_mask(base, list)
          list = list.where
        end
        list = integers(list)
        new(base, list, (0 if base.ndim == 1 && list.ndim == 1)).to_narray(base)
      end

      # All the elements of +array+, in a row.
      def whole(array)
        positions = Native.sequence(Int64, [array.size], 0, 1)
        return array[positions] if Native.selection_of(array)

        Whole.new(array, positions, nil).to_narray(array)
      end

      # One value is stored through a mask without finding its positions, and so without waiting.
      def assign_flat(base, list, value)
        return flat(base, list).store(value) unless list.is_a?(Bit) && value.is_a?(Numeric)

        check_mask(base, list)
        Native.exclusively(base) do
          base.store(Native.apply(:select, base.class, list, value, base))
        end
      end

      # The outer product of +lists+, a Hash from axes to their index arrays or masks.
      def by_axes(base, lists)
        lists = lists.to_h { |axis, list| [axis, along(base, axis, list)] }
        return new(base, lists.values[0], lists.keys[0]).to_narray(base) if lists.size == 1

        Checked.new(base, Positions.outer(base.shape, lists), nil).to_narray(base)
      end

      # A part of +parent+, a selection whose +indices+ are checked: those in +list+, or all.
      def within(parent, base, indices, axis, list)
        indices = Native.gather(indices, along_extent(indices.size, list), 0) if list
        Checked.new(base, indices, axis).to_narray(parent)
      end

      # The indices that a list gives for one axis.
      def along(base, axis, list) = along_extent(base.shape[axis], list)

      private

      def along_extent(extent, list)
        list = integers(list) unless list.is_a?(Bit)
        if list.ndim != 1 || (list.is_a?(Bit) && list.size != extent)
          raise IndexError, "a list of shape #{list.shape} can't index an axis of extent #{extent}"
        end

        list.is_a?(Bit) ? list.where : list
      end

      def integers(list)
        case list
        when DFloat, SFloat, Array then Int64.cast(list)
        else list
        end
      end

      def check_mask(base, mask)
        return if mask.shape == base.shape

        raise NArray::ShapeError,
              "a mask of shape #{mask.shape} can't select from shape #{base.shape}"
      end
    end

    # For an +axis+ of nil the indices are row-major positions. The extension reads all three.
    def initialize(base, indices, axis)
      @base = base
      @indices = indices
      @axis = axis
    end

    def to_narray(parent)
      shape = (@axis ? @base : @indices).shape
      shape[@axis] = @indices.size if @axis
      Native.selection(parent, self, shape)
    end

    # Checks the indices, and lets go of the caller's index array, which may change later.
    def settle(array)
      read
      @indices = @indices.dup
      array
    end

    def read
      writes = Native.writes(@base)
      kept = @kept
      return kept.last if kept&.first == writes

      elements = gather
      @kept = [writes, elements] unless frozen?
      elements
    end

    def write(value) = Native.scatter(@base, @indices, @axis, value)

    # Where each element is in the base.
    def positions
      return @indices if @axis.nil? || @base.ndim == 1

      @positions ||
        Positions.outer(@base.shape, { @axis => @indices }).tap { @positions = _1 unless frozen? }
    end

    # The part of +array+, which stands for this selection, at some of its positions or at one.
    # Positions that are a selection are gathered, so that selections never pile up.
    def narrow(array, picked)
      return @base[picked] if picked.is_a?(Integer)

      Selection.new(@base, Native.selection_of(picked)&.read || picked, nil).to_narray(array)
    end

    def write_at(picked, value)
      @base[picked] = value
    end

    private

    def gather = Native.gather(@base, @indices, @axis)

    # Positions that are known to be in range. Nothing is gathered until it is read, so a part of
    # it, such as a diagonal, costs only that part.
    class Checked < Selection
      def settle(array) = array
    end

    # Every element in order, which a lazy copy reads without looking at the positions.
    class Whole < Selection
      private

      def gather = Native.reshape(@base.dup, [@base.size])
    end
  end
  private_constant :Selection
end
