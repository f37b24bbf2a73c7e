# frozen_string_literal: true

# The source gem, which is also what Bundler builds from a git URL.
Gem::Specification.new do |spec|
  spec.name = "skerry"
  spec.version = File.read("#{__dir__}/CMakeLists.txt")[/project\(Skerry VERSION ([\d.]+)/, 1]
  spec.summary = "Fast arrays on the GPU or the CPU, under Numo's names"
  spec.authors = ["The Skerry project"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.requirements = ["CMake 3.22 and Ninja", "GCC 11 or Clang 16",
                       "fmt 8.1, Highway 1.0.3 and SLEEF 3.5"]
  patterns = %w[CMakeLists.txt LICENSE README.md scripts/install-packages
                {cmake,compat,include,src,tools}/**/*
                bindings/ruby/{ext,lib,sig}/**/*.{c,h,rb,rbs}]
  spec.files = Dir.glob(patterns, base: __dir__).select { |file| File.file?("#{__dir__}/#{file}") }
  spec.require_paths = ["bindings/ruby/lib"]
  spec.extensions = %w[skerry numo_api].map { |name| "bindings/ruby/ext/#{name}/extconf.rb" }
  spec.metadata["rubygems_mfa_required"] = "true"
end
