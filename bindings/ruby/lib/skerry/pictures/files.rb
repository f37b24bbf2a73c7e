# frozen_string_literal: true

module Skerry
  # Reading and writing picture files. libvips never sees the caller's file name, since it would
  # take brackets in that for options, and would give its cached picture after the file had changed.
  module Pictures
    # The colour spaces whose channels aren't grey, or red, green and blue.
    OTHER_SPACES = %i[cmyk lab labq labs lch xyz].freeze

    module_function

    def vips
      require "vips" unless defined?(::Vips::Image)
      ::Vips
    rescue LoadError => e
      raise NotSupportedError, "pictures need libvips and the gem ruby-vips. On Debian or Ubuntu " \
                               "run `sudo apt install ruby-vips`; elsewhere install libvips and " \
                               "run `gem install ruby-vips`. Under Bundler, also add it to the " \
                               "Gemfile (#{e.message.lines.first.chomp})"
    end

    def read(path)
      naming_failures("load", path) do
        bytes = File.binread(path)
        raise IOError, "it is empty" if bytes.empty?

        image = vips::Image.new_from_buffer(bytes, "", fail_on: :error).autorot
        array_of(OTHER_SPACES.include?(image.interpretation) ? image.colourspace(:srgb) : image)
      end
    end

    def write(image, path, options)
      naming_failures("save", path) do
        extension = File.extname(path).b.downcase
        raise IOError, "its name needs a picture's extension, such as .png, .jpg or .tif" unless
          vips.get_suffixes.include?(extension)

        Files.replace(path, extension) { |draft| image.write_to_file(draft, **options) }
      end
    end

    def naming_failures(verb, path, &)
      Files.naming_failures("#{verb} the picture", path, vips::Error, &)
    end
  end
  private_constant :Pictures
end
