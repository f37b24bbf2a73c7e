# frozen_string_literal: true

require_relative "pictures/files"
require_relative "pictures/pixels"

module Skerry
  # An array's pixels as a PNG, which an IRuby notebook shows.
  class Picture
    attr_reader :png

    def initialize(png)
      @png = png.freeze
    end

    # The formats and their metadata, which IRuby sends on as JSON.
    def to_iruby_mimebundle(**) = [{ "image/png" => [png].pack("m0") }, {}]
    def inspect = "#<Skerry::Picture: a PNG of #{png.bytesize} bytes>"
  end

  # Picture files, through the optional gem ruby-vips. A picture is rows by columns, or rows by
  # columns by channels. See docs/pictures.md.
  class NArray
    class << self
      def load_image(path) = Pictures.widened(Pictures.read(File.path(path)), self)
      def from_vips(image) = Pictures.widened(Pictures.array_of(image), self)
    end

    def to_vips = Pictures.image_of(self)

    # +options+ are those of libvips's saver for the path's extension.
    def save_image(path, range: nil, type: nil, **options)
      path = File.path(path)
      raise ArgumentError, "only a TIFF can hold SFloat, so #{path} can't" if
        type == SFloat && !path.b.match?(/\.tiff?\z/i)

      Pictures.write(Pictures.pixels(self, range, type).to_vips, path, options)
      self
    end

    def to_picture(range: Pictures.own_range(self) || :auto)
      Picture.new(Pictures.pixels(self, range, nil).to_vips.pngsave_buffer)
    end
  end
end
