# frozen_string_literal: true

require "pathname"
require "tmpdir"
require "zlib"
require_relative "../test_case"

class PicturesTest < SkerryTest
  def setup
    @folder = Dir.mktmpdir
    need_vips
  end

  def teardown
    FileUtils.remove_entry(@folder)
    super
  end

  def test_grey_colour_alpha_and_sixteen_bits_come_back_whole
    [UInt8, UInt16].product([[], [2], [3], [4]], %w[a.png a.TIFF]) do |type, channels, name|
      picture = counting(type, 5, 7, *channels) * (type == UInt16 ? 401 : 1)
      assert_array type, picture.to_a, saved(picture, name)
    end
  end

  def test_png_files_from_another_writer_are_read
    assert_array UInt8, [[255, 0, 255]], loaded(png(3, 1, 0, "\xA0"))
    assert_array UInt16, [[258, 65_535]], loaded(png(2, 16, 0, "\x01\x02\xFF\xFF"))
    palette = chunk("PLTE", "\x01\x02\x03\x04\x05\x06")
    assert_array UInt8, [[[4, 5, 6], [1, 2, 3]]], loaded(png(2, 1, 3, "\x80", palette))
    assert_array UInt8, [[[1, 2, 3, 9]]], loaded(png(1, 8, 3, "\0", palette + chunk("tRNS", "\t")))
  end

  def test_every_exif_orientation_is_turned_the_right_way_up
    stored = UInt8[[0, 50, 100], [150, 200, 250]].repeat(8, axis: 0).repeat(8, axis: 1)
    rows = stored.to_a
    turned = [rows, rows.map(&:reverse), rows.reverse.map(&:reverse), rows.reverse,
              rows.transpose, rows.reverse.transpose, rows.reverse.transpose.reverse,
              rows.transpose.reverse]
    turned.each.with_index(1) do |expected, orientation|
      image = stored.to_vips.mutate { _1.set_type!(GObject::GINT_TYPE, "orientation", orientation) }
      assert_close expected, loaded(image.jpegsave_buffer(Q: 100)), 0.01
    end
  end

  def test_cmyk_and_lab_become_rgb
    colour = UInt8[180, 120, 90].tile(16, 16, 1)
    assert_close colour, loaded(colour.to_vips.colourspace(:cmyk).jpegsave_buffer(Q: 100)), 0.06
    assert_close colour, loaded(colour.to_vips.colourspace(:labq).tiffsave_buffer), 0.03
  end

  def test_any_name_will_do_and_a_changed_file_is_read_again
    folder = Pathname(@folder).join("scans [2]").tap(&:mkdir)
    ["a[Q=5].png", "café 写真 #1 50%.png", "\xE9t\xE9.png".b].each_with_index do |name, shade|
      path = File.join(folder.to_s.b, name.b).force_encoding(name.encoding)
      2.times do |turn|
        UInt8[[shade, turn]].save_image(Pathname(path))
        assert_array UInt8, [[shade, turn]], NArray.load_image(path)
      end
    end
    assert_equal 3, folder.children.size
    assert_array UInt8, [[7]], loaded(png(1, 8, 0, "\a"), "really a png.jpg[shrink=2]")
  end

  def test_other_types_are_rounded_and_clipped
    values = DFloat[[-5, 0.6, 254.4, 300, 1e30, NAN, -Float::INFINITY]]
    assert_array UInt8, [[0, 1, 254, 255, 255, 0, 0]], saved(values)
    assert_array UInt16, [[0, 1, 254, 300, 65_535, 0, 0]], saved(values, type: UInt16)
    assert_array UInt8, [[0, 7, 255]], saved(Int64[[-1, 7, 256]])
    assert_array SFloat, [[-0.25, 1e6]], saved(SFloat[[-0.25, 1e6]], "a.tif", type: SFloat)
  end

  def test_a_range_is_scaled_from_black_to_white
    assert_array UInt8, [[0, 51, 255]], saved(SFloat[[-1, 0.2, 2]], range: 0..1)
    assert_array UInt8, [[255, 0]], saved(UInt8[[0, 9]], range: 9..0)
    assert_array UInt8, [[0, 64, 255, 0, 255]],
                 saved(DFloat[[-1e308, -5e307, 1e308, NAN, Float::INFINITY]], range: :auto)
    assert_array UInt8, [[0, 0]], saved(SFloat[[3, 3]], range: :auto)
    assert_array UInt8, [[0, 255]], saved(Bit[[0, 1]])
    assert_array UInt8, [[1, 255]], saved(UInt16[[257, 65_535]], type: UInt8)
    assert_close [[100] * 8] * 8, saved(UInt16.new(8, 8).fill(25_700), "a.jpg", Q: 100), 0.011
  end

  def test_a_class_takes_only_pictures_that_it_can_hold
    saved(UInt16[[1, 300]])
    assert_array SFloat, [[1, 300]], SFloat.load_image(path("a.png"))
    assert_array Int32, [[1, 300]], Int32.load_image(path("a.png"))
    [UInt8, Int16, Bit].each do |type|
      assert_error(NArray::CastError, "UInt16") { type.load_image(path("a.png")) }
    end
  end

  def test_conversions_copy_the_values_as_they_are
    image = counting(Int16, 4, 3, 5).transpose(1, 0, 2).to_vips
    assert_equal [4, 3, :short, [20, 21, 22, 23, 24]],
                 [image.width, image.height, image.format, image.getpoint(1, 1)]
    assert_array UInt32, [[[0, 0], [1, 0]], [[0, 1], [1, 1]]],
                 NArray.from_vips(Vips::Image.xyz(2, 2))
    assert_array SComplex, [[1.5 + 2.5i]], NArray.from_vips(SComplex[[1.5 + 2.5i]].to_vips)
    assert_error(TypeError, "Int64") { Int64[[1]].to_vips }
    assert_error(TypeError, "Vips::Image", "String") { NArray.from_vips("a.png") }
  end

  def test_a_notebook_gets_a_png_that_spans_the_values
    formats, = SFloat[[-1, 0, 4]].to_picture.to_iruby_mimebundle(include: [])
    bytes = formats.fetch("image/png").unpack1("m0")
    assert_equal "\x89PNG".b, bytes[0, 4]
    assert_array UInt8, [[0, 51, 255]], loaded(bytes)
    assert_array UInt8, [[3, 9]], loaded(UInt8[[3, 9]].to_picture.png)
  end

  def test_a_bad_file_is_named_with_the_cause
    assert_error(FileError, "none.png", "No such file") { NArray.load_image(path("none.png")) }
    assert_error(FileError, "Is a directory") { NArray.load_image(@folder) }
    assert_error(FileError, "given.png", "empty") { loaded("") }
    assert_error(FileError, "given.png", "known format") { loaded("not a picture at all\n" * 9) }
    noise = UInt8.new(200, 200, 3).rand(256).to_vips
    %w[.png .jpg .tif .webp].each do |format|
      bytes = noise.write_to_buffer(format)
      assert_error(FileError, "given.png") { loaded(bytes[0, bytes.size * 3 / 4]) }
    end
  end

  def test_a_failed_save_leaves_the_old_file_whole
    saved(UInt8[[9]], "a.webp", lossless: true)
    before = File.binread(path("a.webp"))
    assert_error(FileError, "a.webp", "too large") { saved(UInt8.zeros(1, 20_000), "a.webp") }
    assert_error(FileError, "qualty") { saved(UInt8[[1]], "a.webp", qualty: 5) }
    assert_equal [["a.webp"], before], [Dir.children(@folder), File.binread(path("a.webp"))]
  end

  def test_saving_follows_a_link_and_keeps_the_permissions
    saved(UInt8[[1]])
    assert_equal 0o666 & ~File.umask, File.stat(path("a.png")).mode & 0o777
    File.chmod(0o640, path("a.png"))
    File.symlink("a.png", path("link.png"))
    saved(UInt8[[2]], "link.png")
    assert_array UInt8, [[2]], NArray.load_image(path("a.png"))
    assert_equal 0o640, File.stat(path("a.png")).mode & 0o777
  end

  def test_what_cannot_be_saved_is_named
    assert_error(NArray::ShapeError, "[3]") { saved(UInt8[1, 2, 3]) }
    assert_error(NArray::ShapeError, "[0, 3]") { saved(UInt8.zeros(0, 3)) }
    assert_error(NArray::ShapeError, "last axis", "[3, 8, 9]") { saved(UInt8.zeros(3, 8, 9)) }
    assert_error(TypeError, "abs") { saved(DComplex[[1i]]) }
    assert_error(ArgumentError, "range:", "1..1") { saved(SFloat[[1]], range: 1..1) }
    assert_error(ArgumentError, "type:", "Int32") { saved(SFloat[[1]], type: Int32) }
    assert_error(ArgumentError, "TIFF") { saved(SFloat[[1]], type: SFloat) }
    assert_error(FileError, "a.picture", "extension") { saved(UInt8[[1]], "a.picture") }
    assert_error(FileError, "none/a.png", "No such file") { saved(UInt8[[1]], "none/a.png") }
  end

  private

  def path(name) = File.join(@folder, name)

  def saved(array, name = "a.png", **options)
    array.save_image(path(name), **options)
    NArray.load_image(path(name))
  end

  def loaded(bytes, name = "given.png")
    File.binwrite(path(name), bytes)
    NArray.load_image(path(name))
  end

  def chunk(name, data)
    [data.bytesize, name, data, Zlib.crc32(name.b + data.b)].pack("Na4a*N")
  end

  # Of one row.
  def png(width, depth, colour_type, row, extra = "")
    header = chunk("IHDR", [width, 1, depth, colour_type, 0, 0, 0].pack("NNC5"))
    ["\x89PNG\r\n\x1A\n".b, header, extra, chunk("IDAT", Zlib.deflate("\0#{row}")),
     chunk("IEND", "")].join
  end
end

class PicturesWithoutVipsTest < SkerryTest
  def test_the_error_says_how_to_install_the_gem
    assert_includes run_script(<<~RUBY).join(" "), "apt install ruby-vips"
      raise "Skerry loaded it unasked" if defined?(Vips)
      Kernel.prepend(Module.new { def require(name) = name == "vips" ? raise(LoadError, name) : super })
      begin
        Skerry::NArray.load_image("a.png")
      rescue Skerry::NotSupportedError => e
        puts e.message
      end
    RUBY
  end
end
