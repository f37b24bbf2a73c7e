# frozen_string_literal: true

# A block of code in the manual. A comment after a statement that prints is what it prints, and
# one such as `<!-- needs a GPU -->` before the block is what a machine may lack.
class Example
  ROOT = File.expand_path("../..", __dir__)
  BLOCK = /^(?:<!-- needs ([\w ]+) -->\n+)?```(\w*)\n(.*?)^```$/m
  # These show commands, output or signatures, and aren't programs.
  PROSE = %w[sh text cmake].freeze
  PRINTS = /^\s*(?:p|pp|puts|print|(?:std::)?printf|std::cout)\b/
  COMMENT = %r{\s(?:\#|!|//|/\*) ([^"].*?|".*")(?: \*/)?$}

  attr_reader :name, :language, :code, :need

  def self.all
    Dir.glob(["README.md", "CHANGELOG.md", "docs/*.md"], base: ROOT).flat_map do |page|
      blocks = File.read(File.join(ROOT, page), encoding: "UTF-8").scan(BLOCK)
      blocks.each_with_index.filter_map do |(need, language, code), index|
        new("#{page} block #{index + 1}", language, code, need) unless PROSE.include?(language)
      end
    end
  end

  def initialize(name, language, code, need)
    @name = name
    @language = language
    @code = code
    @need = need
  end

  # C without a `main` is the body of the one on the page for C.
  def program
    return code if language != "c" || code.include?("main(")

    "#{File.read("#{ROOT}/docs/c.md",
                 encoding: "UTF-8")[/^#include.*^int main\(void\) \{\n/m]}#{code}}\n"
  end

  # What the output must have, in order, with any spacing.
  def pattern
    promised = code.lines.grep(PRINTS).filter_map { _1[COMMENT, 1] }
    pieces = promised.map { |text| text.split.map { Regexp.escape(_1) }.join('\s+') }
    Regexp.new(pieces.map { "(?<![\\w.-])#{_1}(?![\\w.])" }.join(".*"), Regexp::MULTILINE)
  end
end
