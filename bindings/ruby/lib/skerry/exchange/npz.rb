# frozen_string_literal: true

# NumPy's archives of named arrays.
module Skerry
  # rubyzip reads and writes the archive, and each array goes through a temporary .npy file.
  module Npz
    DEFAULT_LIMIT = 4 << 30
    CHUNK = 1 << 20

    module_function

    def zip
      require "tempfile"
      require "zip"
      ::Zip
    rescue LoadError => e
      raise NotSupportedError, ".npz files need the gem rubyzip: run `gem install rubyzip` or " \
                               "`sudo apt install ruby-zip`. Under Bundler, also add it to the " \
                               "Gemfile (#{e.message.lines.first.chomp})"
    end

    def read(path, names, limit)
      Files.naming_failures("load", path, zip::Error, Zlib::Error) do
        entries = wanted(entries_of(path), names)
        check_total(entries.values.sum(&:size), limit)
        entries.transform_values { |entry| array_in(entry) }
      rescue NoMethodError, TypeError, ArgumentError, RangeError => e
        raise IOError, "it isn't a valid archive (#{e.message.lines.first})" # as rubyzip fails
      end
    end

    # rubyzip passes over the entries that it can't read from the archive's directory.
    def entries_of(path)
      raise IOError, "it is empty" if File.size(path).zero?

      entries = zip::File.new(path).entries
      raise IOError, "its directory is damaged, or has one name twice" if
        count_in_order(path) > entries.size

      entries.reject { |entry| entry.directory? && entry.compressed_size <= 2 }
    end

    # An archive that was written to a stream can't be gone through in this way.
    def count_in_order(path)
      zip::InputStream.open(path) { |input| (0..).find { !input.get_next_entry } }
    rescue zip::Error
      0
    end

    def wanted(entries, names)
      all = entries.to_h { |entry| [Files.utf8(entry.name).delete_suffix(".npy"), entry] }
      return all unless names

      Array(names).map(&:to_s).to_h do |name|
        [name, all.fetch(name) { raise IOError, "it has no #{name.inspect}, only #{all.keys}" }]
      end
    end

    def check_total(bytes, limit)
      return if bytes <= limit

      raise IOError, "it would expand to #{bytes} bytes, which is over the limit of #{limit}; " \
                     "if you trust it, pass a larger limit:"
    end

    def array_in(entry)
      Tempfile.create("skerry-npz-", binmode: true) do |file|
        entry.get_input_stream { |input| expand(entry, input, file) }
        file.flush
        NArray.load_npy(file.path)
      rescue FileError => e
        raise IOError, e.message.sub(/\A.*#{Regexp.escape(file.path)}\W*/, "in #{entry.name}, ")
      end
    end

    # The sizes that an archive states may be false, so this stops as soon as one is passed.
    def expand(entry, input, file)
      checksum = 0
      while file.pos <= entry.size && (chunk = input.read(CHUNK)) && !chunk.empty?
        checksum = Zlib.crc32(chunk, checksum)
        file.write(chunk)
      end
      return if file.pos == entry.size && checksum == entry.crc

      raise IOError, "#{entry.name} is damaged: its size or checksum isn't what the archive states"
    end

    def write(path, arrays, compress)
      Files.naming_failures("save", path, zip::Error) do
        Files.replace(path, ".npz") do |draft|
          with_large_files(arrays.values.sum(&:byte_size)) do
            zip::OutputStream.open(draft) { |out| arrays.each { add(out, *_1, compress) } }
          end
        end
      end
    end

    # Before version 3, rubyzip silently cuts sizes to 32 bits unless this is set.
    def with_large_files(bytes)
      before = zip.write_zip64_support
      zip.write_zip64_support = true if bytes >= 1 << 28
      yield
    ensure
      zip.write_zip64_support = before
    end

    def add(archive, name, array, compress)
      start_entry(archive, name, compress ? zip::Entry::DEFLATED : zip::Entry::STORED)
      Tempfile.create("skerry-npz-") do |file|
        array.save_npy(file.path)
        File.open(file.path, "rb") { |npy| archive << npy.read(CHUNK) until npy.eof? }
      end
    end

    def start_entry(archive, name, method)
      entry = zip::Entry.new("", "#{name}.npy")
      entry.compression_method = method
      entry.gp_flags |= zip::Entry::EFS # the name is UTF-8
      archive.put_next_entry(entry, nil, nil, method)
    end
  end
  private_constant :Npz

  # A Hash from names to arrays: all that the archive has, or +only+ those named. It is refused if
  # they would expand to over +limit+ bytes.
  def self.load_npz(path, only: nil, limit: Npz::DEFAULT_LIMIT)
    Npz.read(File.path(path), only, Integer(limit))
  end

  def self.save_npz(path, arrays, compress: false)
    raise TypeError, "expected a Hash from names to arrays, not #{arrays.class}" unless
      arrays.is_a?(Hash)

    named = arrays.to_h { |name, array| [name.to_s.encode("UTF-8"), NArray.cast(array)] }
    raise ArgumentError, "two arrays have one name, among #{arrays.keys}" if
      named.size < arrays.size

    Npz.write(File.path(path), named, compress)
    nil
  end
end
