# frozen_string_literal: true

require_relative "linalg_functions"

module Skerry
  # Numo::Linalg: Skerry's functions, in front of those of numo-linalg or numo-linalg-alt if either
  # is installed.
  module NumoLinalg
    # The release of numo-linalg-alt whose API this follows.
    VERSION = "0.9.1"

    # What stands in for the gem.
    module Absence
      def method_missing(name, ...) # rubocop:disable Style/MissingRespondToMissing
        super
      rescue NoMethodError => e
        raise NoMethodError.new("#{e.message}. #{NumoLinalg.advice}", name, receiver: self)
      end

      def const_missing(name)
        raise NameError.new("uninitialized constant #{self}::#{name}. #{NumoLinalg.advice}", name)
      end
    end

    module_function

    # +feature+ is the file that the program required.
    def install(feature)
      folder = gem_folder
      folder ? load_gem(folder, feature) : stand_in
      linalg = Numo::Linalg
      linalg.const_set(:LapackError, Class.new(StandardError)) unless
        linalg.const_defined?(:LapackError, false)
      ours = linalg.const_defined?(:Loader, false) ? [Functions] : [Alternative, Functions]
      linalg.prepend(*ours).singleton_class.prepend(*ours)
    end

    # Both gems have this file, and requiring it activates whichever is installed.
    def gem_folder
      require "numo/linalg/version"
      File.expand_path("../../..", $LOAD_PATH.resolve_feature_path("numo/linalg/version")[1])
    rescue LoadError => e
      raise unless e.path == "numo/linalg/version"
    end

    def load_gem(folder, feature)
      require ["#{folder}/#{feature}.rb", "#{folder}/numo/linalg.rb"].find { File.exist?(_1) }
    end

    def stand_in
      return if Numo.const_defined?(:Linalg, false)

      Numo.const_set(:Linalg, ::Module.new.extend(Absence)).const_set(:VERSION, VERSION)
    end

    def advice = "Skerry lacks it; if numo-linalg-alt has it, install that gem"
  end
  private_constant :NumoLinalg
end
