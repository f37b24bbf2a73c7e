# frozen_string_literal: true

# Builds Numo's C API for `gem install` and Bundler. It calls Skerry only through Ruby.

require "mkmf"

append_cflags("-fvisibility=hidden")
create_makefile("skerry/numo_api")
