# frozen_string_literal: true

require "skerry/native"
require_relative "skerry/inspection"
require_relative "skerry/stream"
