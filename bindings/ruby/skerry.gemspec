# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "skerry"
  spec.version = File.read("#{__dir__}/../../CMakeLists.txt")[/project\(Skerry VERSION ([\d.]+)/, 1]
  spec.summary = "Fast arrays on the GPU or the CPU, under Numo's names"
  spec.authors = ["The Skerry project"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.requirements = ["libskerry and its headers"]
  spec.files = Dir.glob(["ext/**/*.{c,h,rb}", "lib/**/*.rb", "sig/**/*.rbs"], base: __dir__)
  spec.extensions = ["ext/skerry/extconf.rb"]
  spec.metadata["rubygems_mfa_required"] = "true"
end
