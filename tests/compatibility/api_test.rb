# frozen_string_literal: true

require "minitest/autorun"
require_relative "surface"

class ApiTest < Minitest::Test
  LINES = Surface.current(ENV.fetch("SKERRY_BUILD"))
  HEADER = <<~C
    enum { FIRST = 4, SECOND };
    typedef struct fixed { int32_t a; } fixed;
    typedef struct growing { int64_t size; int32_t a; } growing;
    int call(const char* name, int32_t count);
  C

  def test_nothing_recorded_has_been_removed_or_changed
    missing = Surface.missing(LINES, Surface.recorded)
    assert missing.empty?, "Released programs rely on these:\n#{missing.join("\n")}"
  end

  def test_everything_public_is_recorded
    added = LINES - Surface.recorded
    assert added.empty?, "To keep these for good, run `make api-record`:\n#{added.join("\n")}"
  end

  def test_a_breaking_change_to_a_header_loses_a_line
    { "FIRST = 4," => "FIRST = 4, EXTRA,", "a; } fixed" => "a; int32_t b; } fixed",
      "size;" => "size; int32_t b;", "int32_t a; } growing" => "float a; } growing",
      "int32_t count" => "int64_t count", "count)" => "count, int more)", "int c" => "void c" }
      .each { |old, new| refute_empty lost_by(old, new), new }
  end

  def test_a_compatible_change_loses_none
    { "SECOND" => "SECOND, THIRD", "a; } growing" => "a; int32_t b; } growing", "count" => "size" }
      .each { |old, new| assert_empty lost_by(old, new), new }
  end

  private

  def lost_by(old, new)
    Surface.missing(CSurface.new(HEADER.sub(old, new)).lines, CSurface.new(HEADER).lines)
  end
end
