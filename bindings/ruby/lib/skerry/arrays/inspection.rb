# frozen_string_literal: true

module Skerry
  # Lays out an array's first elements as Numo's +inspect+ does: a line for each run along the last
  # axis, cut to fit a terminal.
  class Inspection
    # Either limit may be nil.
    singleton_class.attr_accessor :rows, :columns
    self.rows = 20
    self.columns = 80

    def self.limit(value)
      return value if value.nil? || (value.is_a?(Integer) && value.positive?)

      raise ArgumentError, "a limit for inspect is a positive Integer or nil, not #{value.inspect}"
    end

    # The block gives an element's text.
    def initialize(array, &)
      *@outer, @width = array.shape
      @rows = @width ? first_rows(array) : [[array.extract]]
      @rows.each { |row| row.map!(&) }
    end

    def to_s
      return @rows[0][0] unless @width

      lines = @rows.each_with_index.map { |cells, row| line(cells, row) }
      lines << " ..." if @rows.size < @outer.inject(1, :*)
      lines.join(", \n")
    end

    private

    # It reads more of a row than fit on a line, even at one digit each.
    def first_rows(array)
      Array.new([@outer.inject(1, :*), *Inspection.rows].min) do |row|
        index = @outer.reverse.map { |extent| (row % extent).tap { row /= extent } }
        array[*index.reverse, 0...[@width, columns / 2].min].to_a
      end
    end

    def columns = Inspection.columns || Float::INFINITY

    def line(cells, row)
      opening = ("[" * brackets_at(row)).rjust(@outer.size + 1)
      opening + fit(cells, columns - (2 * opening.size)) + ("]" * brackets_at(row + 1))
    end

    def fit(cells, room)
      room -= "...".size
      shown = cells.take_while { |cell| (room -= cell.size + ", ".size) >= 0 }
      (shown.size < @width ? [*shown, "..."] : shown).join(", ")
    end

    # How many axes start afresh at this row.
    def brackets_at(row)
      period = 1
      1 + @outer.reverse.take_while { |extent| (row % (period *= extent)).zero? }.size
    end
  end
  private_constant :Inspection

  # The base class of every element type's arrays.
  class NArray
    class << self
      def inspect_rows = Inspection.rows
      def inspect_cols = Inspection.columns

      def inspect_rows=(rows)
        Inspection.rows = Inspection.limit(rows)
      end

      def inspect_cols=(columns)
        Inspection.columns = Inspection.limit(columns)
      end
    end

    # Nested Arrays of Strings.
    def format_to_a(pattern = nil)
      return to_a if empty?

      texts = elements.map { |element| text_of(element, pattern) }
      shape.drop(1).reverse.inject(texts) { |items, extent| items.each_slice(extent).to_a }
    end
    alias format format_to_a

    # Ruby calls this to build error messages, so an array that can't be read says why in place of
    # its elements.
    def inspect
      return "#{self.class}(uninitialized)" unless Native.initialized?(self)
      return "#{heading}(empty)" if empty?

      "#{heading}\n#{Inspection.new(self) { |element| text_of(element, nil) }}"
    rescue OutOfMemoryError, DeviceError => e
      "#{heading}(#{e.message})"
    end

    private

    def heading = "#{self.class}#{"(view)" if view?}#shape=[#{shape.join(",")}]"

    def text_of(element, pattern)
      return Kernel.format(pattern, element) if pattern

      case element
      when Float then Kernel.format("%g", element).downcase
      when Complex then Kernel.format("%<re>g%<im>+gi", re: element.real, im: element.imag).downcase
      else element.to_s
      end
    end
  end
end
