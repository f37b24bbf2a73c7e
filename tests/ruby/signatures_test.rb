# frozen_string_literal: true

require_relative "test_case"

class SignaturesTest < SkerryTest
  FOLDER = File.expand_path("../../bindings/ruby/sig", __dir__)

  def setup
    require "rbs"
  rescue LoadError
    skip "the rbs gem isn't installed"
  end

  def test_the_signatures_list_exactly_the_public_methods
    modules_under(Skerry).each do |owner|
      assert_equal owner.public_instance_methods(false).sort, declared(owner, :instance), owner
      # No one way to call a singleton method private suits both RBS 2.1 and RBS 3.
      hidden = owner.singleton_class.private_instance_methods(false)
      assert_equal owner.singleton_methods(false).sort, declared(owner, :singleton) - hidden, owner
    end
  end

  private

  def modules_under(owner)
    inner = owner.constants(false).map { |name| owner.const_get(name) }.grep(::Module)
    [owner, *inner.flat_map { |child| modules_under(child) }]
  end

  def environment
    @environment ||= begin
      loader = RBS::EnvironmentLoader.new
      loader.add(path: Pathname(FOLDER))
      RBS::Environment.from_loader(loader).resolve_type_names
    end
  end

  def declared(owner, side)
    *path, last = owner.name.split("::").map(&:to_sym)
    name = RBS::TypeName.new(name: last, namespace: RBS::Namespace.new(path:, absolute: true))
    methods = RBS::DefinitionBuilder.new(env: environment).send("build_#{side}", name).methods
    # RBS makes up a `new` from each `initialize`.
    methods.delete(:new) if methods[:new]&.members&.all? { |member| member.name == :initialize }
    methods.select { |_, method| method.public? && method.defined_in == name }.keys.sort
  end
end
