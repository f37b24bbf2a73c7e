# frozen_string_literal: true

# Builds the extension for `gem install`, against a Skerry that is already installed.

require "mkmf"

_, library_folder = dir_config("skerry")
unless have_header("skerry/skerry.h") && have_library("skerry", "skr_version")
  abort "Skerry's header or library wasn't found. Run `make install PREFIX=DIR` in its source, " \
        "and then `gem install skerry-*.gem -- --with-skerry-dir=DIR`."
end
append_cflags("-fvisibility=hidden")
append_ldflags("-Wl,-rpath,#{library_folder}") if library_folder
create_makefile("skerry/native")
