# frozen_string_literal: true

module Skerry
  # Reads one matrix that is written as text.
  class TextMatrix
    WORDS = { "true" => true, "false" => false, "nil" => nil, "nan" => Float::NAN,
              "inf" => Float::INFINITY, "infinity" => Float::INFINITY }.freeze

    # +place+ ends each error's account of where it is.
    def initialize(lines, separator, place)
      @rows = lines.map { |line| cells_of(line, separator) }
      @place = place
    end

    # Spreadsheets write empty rows and columns after the last that has anything in it.
    def to_a
      @rows.pop while @rows.last&.all?(&:empty?)
      width = @rows.filter_map { |cells| cells.rindex { !_1.empty? } }.max
      @rows.map.with_index(1) do |cells, row|
        cells[0..width].map.with_index(1) { |cell, column| value(cell, row, column) }
      end
    end

    private

    def cells_of(line, separator)
      cells = line.split(separator, -1).map(&:strip)
      " ".index(separator) ? cells.reject(&:empty?) : cells
    end

    def value(cell, row, column)
      WORDS.fetch(cell.downcase) { number(cell) || refuse(cell, row, column) }
    end

    def number(cell)
      word = WORDS[cell.downcase.sub(/\A[-+]/, "")]
      return cell.start_with?("-") ? -word : word if word.is_a?(Float)

      cell = cell.gsub(/(?<=\d)\.(?!\d)/, ".0")
      return Complex(cell, exception: false) if cell.end_with?("i")

      Integer(cell, cell.match?(/\A[-+]?\d+\z/) ? 10 : 0, exception: false) ||
        Float(cell, exception: false)
    end

    def refuse(cell, row, column)
      raise ArgumentError, "row #{row}, column #{column}#{@place} is " \
                           "#{cell.empty? ? "empty" : "#{cell[0, 40].inspect}, not a number"}"
    end
  end
  private_constant :TextMatrix

  # Arrays written as text.
  class NArray
    class << self
      # By default, spaces part the columns, line ends or semicolons the rows, and blank lines the
      # matrices of a stack.
      def parse(text, split1d: /\s+/, split2d: nil, split3d: /\R\s*\R/)
        split2d ||= ";".index(split1d) ? /\R/ : /;|\R/
        matrices = without_nil(matrices_in(pieces(plain_text(text), split3d), split2d, split1d))
        cast(matrices.size == 1 ? matrices[0] : matrices)
      end

      private

      def plain_text(text)
        text = text.encode(Encoding::UTF_8) unless text.encoding.ascii_compatible?
        Files.utf8(text).delete_prefix("\uFEFF")
      end

      def matrices_in(blocks, split2d, split1d)
        matrices = blocks.map.with_index(1) do |block, count|
          place = " of matrix #{count}" if blocks.size > 1
          TextMatrix.new(pieces(block, split2d), split1d, place).to_a
        end
        matrices.reject(&:empty?)
      end

      # nil is false among truth values, and otherwise NaN.
      def without_nil(matrices)
        cells = matrices.flatten
        return matrices unless cells.include?(nil)

        missing = !(self <= Bit || cells.intersect?([true, false])) && Float::NAN
        matrices.flatten(1).each { |row| row.map! { |cell| cell.nil? ? missing : cell } }
        matrices
      end

      def pieces(text, separator) = text.split(separator).grep(/\S/)
    end
  end
end
