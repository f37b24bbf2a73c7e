# frozen_string_literal: true

module Skerry
  # Arrays written as text.
  class NArray
    class << self
      # By default, spaces part the columns, newlines or semicolons the rows, and blank lines the
      # matrices of a stack.
      def parse(text, split1d: /\s+/, split2d: /[;\n]/, split3d: /\n\s*\n/)
        matrices = pieces(text, split3d).map do |matrix|
          pieces(matrix, split2d).map { |row| pieces(row, split1d).map { parse_element(_1) } }
        end
        cast(matrices.size == 1 ? matrices[0] : matrices)
      end

      private

      def pieces(text, separator) = text.split(separator).map(&:strip).reject(&:empty?)

      def parse_element(word)
        return word == "true" if %w[true false].include?(word)
        return Complex(word) if word.end_with?("i")

        Integer(word, exception: false) || Float(word)
      end
    end
  end
end
