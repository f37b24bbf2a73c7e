# frozen_string_literal: true

require "rbs"
require "skerry"

# The gem's public classes, constants and methods, with each overload of their signatures.
class RubySurface
  def initialize(signatures)
    loader = RBS::EnvironmentLoader.new
    loader.add(path: Pathname(signatures))
    environment = RBS::Environment.from_loader(loader).resolve_type_names
    @builder = RBS::DefinitionBuilder.new(env: environment)
  end

  def lines(owner = Skerry)
    inner, values = owner.constants(false).partition { owner.const_get(_1).is_a?(Module) }
    [owner.is_a?(Class) ? "ruby class #{owner} < #{owner.superclass}" : "ruby module #{owner}",
     *values.map { "ruby constant #{owner}::#{_1}" },
     *methods_of(owner, :instance, "#", owner),
     *methods_of(owner, :singleton, ".", owner.singleton_class),
     *inner.flat_map { lines(owner.const_get(_1)) }]
  end

  private

  def methods_of(owner, side, mark, holder)
    declared = @builder.send("build_#{side}", TypeName("::#{owner}")).methods
    names = holder.public_instance_methods(false)
    names |= [:initialize] & holder.private_instance_methods(false) if owner.respond_to?(:new)
    names.flat_map do |name|
      types = declared.fetch(name).method_types.map { _1.to_s.gsub(/::Skerry::|(?<!\w)::/, "") }
      (needs(holder.instance_method(name)) + types).map { "ruby #{owner}#{mark}#{name} #{_1}" }
    end
  end

  # What the code itself accepts, so that a change can't hide behind an unchanged signature. A new
  # optional parameter only adds a line.
  def needs(method)
    kinds = method.parameters.group_by(&:first).transform_values { _1.map(&:last) }
    least = kinds.fetch(:req, []).size
    ["needs #{[least, *kinds[:keyreq]&.map { "#{_1}:" }].join(" ")}#{" or more" if kinds[:rest]}",
     *kinds[:opt]&.map&.with_index(least + 1) { |_, count| "takes #{count}" },
     *kinds[:key]&.map { "takes #{_1}:" }]
  end
end
