# frozen_string_literal: true

require "open3"

# The declarations of a C header, one fact to a line.
class CSurface
  def self.of_header(path, include_folder, compiler = ENV.fetch("CC", "cc"))
    text, status = Open3.capture2(compiler, "-E", "-I", include_folder, path)
    raise "can't preprocess #{path}" unless status.success?

    parts = text.split(/^# \d+ "(.*)".*\n/, -1).drop(1).each_slice(2)
    new(parts.filter_map do |file, code|
          code if File.dirname(file) == File.dirname(path)
        end.join).lines
  end

  def initialize(code)
    @code = code.gsub(/__attribute__\((\((?:[^()]|\g<1>)*\))\)/, "").split.join(" ")
  end

  def lines = @code.scan(/(?:\{[^}]*\}|[^;])+/).flat_map { describe(_1.strip) }

  private

  def describe(declaration)
    case declaration
    when /\Aenum \w* ?\{(.*)\}\z/ then constants(Regexp.last_match(1))
    when /\Atypedef struct (\w+) \{(.*)\} \1\z/ then fields(*Regexp.last_match.captures)
    when /\Atypedef /, /\Astruct \w+\z/ then [declaration]
    when /\A(.*?) (\w+)\((.*)\)\z/ then [function(*Regexp.last_match.captures)]
    else raise "can't describe: #{declaration}"
    end
  end

  def constants(list)
    last = -1
    list.split(",").map do |item|
      name, value = item.split("=").map(&:strip)
      last = value ? value.scan(/-?\d+/).sum(&:to_i) : last + 1
      "constant #{name} = #{last}"
    end
  end

  # Only a struct that starts with its size may gain fields.
  def fields(name, list)
    fields = list.split(";").map(&:strip).reject(&:empty?)
    lines = fields.map.with_index { |field, index| "struct #{name} field #{index}: #{field}" }
    fields.first == "int64_t size" ? lines : lines << "struct #{name} has #{fields.size} fields"
  end

  def function(result, name, parameters)
    "function #{name}(#{parameters.gsub(/ \w+(?=,|\z)(?<!, )/, "").strip}): #{result}"
  end
end
