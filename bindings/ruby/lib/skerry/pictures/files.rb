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

        replace(path, extension) { |draft| image.write_to_file(draft, **options) }
      end
    end

    # The block writes a draft beside the file that +path+ leads to, which then takes its place.
    def replace(path, extension)
      require "tempfile"
      target = File.realdirpath(path).b
      mode = mode_for(target)
      Tempfile.create(["skerry-draft-", extension], File.dirname(target)) do |draft|
        yield draft.path
        draft.chmod(mode)
        draft.fsync
        File.rename(draft.path, target)
      end
    end

    # A rename asks only the folder's permission, and would replace a file that is write-protected.
    def mode_for(target)
      return 0o666 & ~File.umask unless File.exist?(target)
      raise IOError, "it isn't a regular file" unless File.file?(target)
      raise Errno::EACCES unless File.writable?(target)

      File.stat(target).mode
    end

    def naming_failures(verb, path)
      failures = [vips::Error, SystemCallError, IOError]
      begin
        yield
      rescue *failures => e
        raise FileError, "can't #{verb} the picture #{utf8(path)}: #{cause_of(e)}"
      end
    end

    def cause_of(error)
      return SystemCallError.new(error.errno).message if error.is_a?(SystemCallError)

      utf8(error.message).lines.map(&:strip).uniq.join("; ")
    end

    def utf8(text) = text.dup.force_encoding(Encoding::UTF_8).scrub
  end
  private_constant :Pictures
end
