# frozen_string_literal: true

module Skerry
  # What the formats that other gems read and write have in common.
  module Files
    module_function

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

    # Turns the system's errors, and +others+, into a FileError that says what couldn't be done.
    def naming_failures(action, path, *others)
      yield
    rescue SystemCallError, IOError, *others => e
      raise FileError, "can't #{action} #{utf8(path.to_s)}: #{cause_of(e)}"
    end

    def cause_of(error)
      return SystemCallError.new(error.errno).message if error.is_a?(SystemCallError)

      utf8(error.message).lines.map(&:strip).uniq.join("; ")
    end

    def utf8(text) = text.dup.force_encoding(Encoding::UTF_8).scrub
  end
  private_constant :Files
end
