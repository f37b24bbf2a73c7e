# frozen_string_literal: true

require_relative "../test_case"

class ParsingTest < SkerryTest
  CLEAN = [[1, 2, 3], [4, 5, 6]].freeze

  def test_text_as_it_is_saved_reads_as_the_clean_text
    ["1,2,3\n4,5,6", "\uFEFF1,2,3\r\n4,5,6\r\n", "\uFEFF1,2,3\n4,5,6".b, "1,2,3\r4,5,6\r",
     "\uFEFF1,2,3\n4,5,6".encode("UTF-16LE"), "1,2,3\n4,5,6\n,,\n,,\n", "1,2,3,,\n4,5,6,,\n",
     " 01 , 2,\t3\n4,5,+6\n\n\n"].each do |text|
      assert_array Int32, CLEAN, NArray.parse(text, split1d: ",")
    end
    assert_array Int32, CLEAN, NArray.parse("1;2;3\n4;5;6", split1d: ";")
    assert_array Int32, [CLEAN, CLEAN], NArray.parse(" 1 2 3\r\n 4  5 6\r\n\r\n1 2 3;4 5 6")
  end

  def test_it_reads_missing_and_infinite_values_and_bare_points
    infinity = Float::INFINITY
    assert_array DFloat, [[NAN, NAN, NAN, infinity, -infinity, infinity, 1, 0.5, 100, 10, 31]],
                 NArray.parse("nil NaN -nan inf -Inf +Infinity 1. .5 1.e2 010 0x1f")
    assert_array Bit, [[1, 0, 0]], NArray.parse("true false nil")
    assert_equal DComplex[[1 + 2i]], NArray.parse("1.+2.i")
  end

  def test_a_gap_or_a_word_is_an_error_that_names_its_place
    { "1,,3\n4,5,6" => "row 1, column 2 is empty", "1,2,\n4,5,6" => "row 1, column 3 is empty",
      "1,2\n,\n3,4" => "row 2, column 1 is empty", "x,y\n1,2" => 'row 1, column 1 is "x"',
      "1\n\n1+2" => 'row 1, column 1 of matrix 2 is "1+2"' }.each do |text, place|
      assert_error(ArgumentError, place) { DFloat.parse(text, split1d: ",") }
    end
    assert_error(ArgumentError, "row 2, column 1") { DFloat.parse("1\t2\n\t4", split1d: "\t") }
  end
end
