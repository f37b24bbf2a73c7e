# frozen_string_literal: true

module Skerry
  # Stands in for a Native::Loan where the elements don't lie on the host in row-major order. It
  # lends a copy, and stores that back if it is for writing.
  class CopiedLoan
    def initialize(array, writes)
      @array = array
      allow(writes)
      @copy = contents
      @loan = lend
    end

    def address = @loan.address

    # Brings the array and the copy up to date with each other, at the same address.
    def renew(writes)
      @writes ? write_back : @copy.store(contents)
      allow(writes)
      self
    end

    def release
      @loan.release
      write_back if @writes
    end

    private

    def allow(writes)
      return unless writes

      @array.send(:check_writable)
      @writes = true
    end

    def contents = @array.dup

    # A copy of an array that is placed on a GPU by hand is placed there too.
    def lend
      Native.lend(@copy, true, true) ||
        Native.lend(@copy = @copy.class.from_binary(@copy.to_binary, @copy.shape), true, true)
    end

    def write_back = @array.store(@copy)
  end
  private_constant :CopiedLoan

  # Lending memory to C functions.
  class NArray
    # Yields the address of the elements, in row-major order, and gives the block's result. It is on
    # the host, or with <tt>host: false</tt> on the array's own device.
    def borrow(writable: false, host: true)
      raise ArgumentError, "borrow needs a block, for which the address lasts" unless block_given?

      loan = Native.lend(self, writable, host) || (CopiedLoan.new(self, writable) if host)
      raise ArgumentError, "only a contiguous array is lent on its device: dup this one" unless loan

      yield loan.address
    ensure
      loan&.release
    end
  end
end
