# frozen_string_literal: true

module Skerry
  # An array that is marked in-place takes the result of an operation on it, if that has its type
  # and shape. The extension does this for the operators and NMath.
  class NArray
    def inplace = view.inplace!
    def inplace! = Native.mark_inplace(self, true)
    def out_of_place! = Native.mark_inplace(self, false)
    alias not_inplace! out_of_place!

    private

    # For a formula of several steps, whose first mustn't overwrite the array.
    def unmarked = inplace? ? view : self

    # The block's result, which is stored here if it should be. No other update comes in between.
    def deliver
      return yield unless inplace?

      Native.exclusively(self) do
        result = yield
        is_a?(result.class) && result.shape == shape ? store(result) : result
      end
    end
  end
end
