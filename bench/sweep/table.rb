# frozen_string_literal: true

require "skerry"

module Sweep
  # One timing: each side's code, and the operands to give it.
  Row = Struct.new(:name, :ruby, :python, :type, :shape, :view, :ax, :note)

  # The cases of cases.txt, whose opening comment gives their form.
  class Table
    def initialize
      lines = File.readlines("#{__dir__}/cases.txt", chomp: true).grep_v(/\A(#|\z)/)
      definitions, cases = lines.partition { |line| line.match?(/\A(\w+|none: .*) = \S+( \S+)*\z/) }
      @lists = definitions.to_h { |line| line.split(" = ", 2) }
      @cases = cases.map { |line| line.split(/ {2,}/) }
    end

    def rows(elements)
      @cases.flat_map do |ruby, python, variants, note|
        pairs(variants).flat_map do |type, layout|
          shape = shape_of(layout, elements)
          (ruby.match?(/\bax\b/) ? shape.each_index : [nil]).map do |ax|
            Row.new("#{ruby.sub(/\bax\b/, ax.to_s)}, #{type} #{layout}", ruby,
                    python == "=" ? ruby : python, type, shape, layout[/\.(\w+)/, 1], ax, note)
          end
        end
      end
    end

    # The public methods that no case calls under any of their names, and that aren't excused.
    def missing
      code = RubyVM::InstructionSequence.compile(@cases.map(&:first).join("\n")).disasm
      excused = @lists.select { |name, _| name.start_with?("none:") }.values.flat_map(&:split)
      known = code.scan(/mid:([^,]+),/).flatten + excused
      operations.group_by(&:original_name).values.map { |aliases| aliases.map { _1.name.to_s } }
                .reject { |names| names.intersect?(known) }.map(&:first)
    end

    private

    def operations
      [Skerry::NArray, Skerry::Bit, Skerry::NMath, Skerry::FFT, Skerry::Linalg].flat_map do |owner|
        owner.public_instance_methods(false).map { owner.instance_method(_1) } +
          owner.singleton_methods(false).map { owner.method(_1) }
      end
    end

    def pairs(variants)
      variants.split.flat_map do |variant|
        types, layouts = variant.split(":").map do |list|
          list.split(",").flat_map { |item| @lists.fetch(item, item).split(",") }
        end
        types.product(layouts)
      end
    end

    def shape_of(layout, elements)
      extents = layout[/\A\w+/].split("x")
      fixed = [layout[%r{/(\d+)}, 1] || 1, *extents - ["N"]].map(&:to_i).inject(:*)
      free = ((elements / fixed)**(1.0 / extents.count("N"))).round
      extents.map { |extent| extent == "N" ? free : extent.to_i }
    end
  end
end
