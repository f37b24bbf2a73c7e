# frozen_string_literal: true

require_relative "../../linalg"

Skerry.const_get(:NumoLinalg).install("numo/linalg")
