# frozen_string_literal: true

# Times a block, and the part of that which is spent in Numo's methods.
module Stopwatch
  @in_arrays = 0.0
  @is_inside = false

  class << self
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    # The seconds, the block's result, and the seconds in the methods that are watched.
    def time
      GC.start
      @in_arrays = 0.0
      start = now
      result = yield
      [now - start, result, @in_arrays]
    end

    def inside
      return yield if @is_inside

      @is_inside = true
      start = now
      yield.tap do
        @in_arrays += now - start
        @is_inside = false
      end
    end

    # A method that is given a block runs the program's own code, so it isn't counted.
    def watch_arrays
      types = [Numo::NArray, *Numo::NArray.subclasses]
      owners = types + [*types, Numo::NMath, Numo::Linalg].map(&:singleton_class)
      owners.each { |owner| owner.prepend(timed(owner.instance_methods(false))) }
    end

    def timed(names)
      names.each_with_object(Module.new) do |name, wrapper|
        wrapper.define_method(name) do |*arguments, &block|
          block ? super(*arguments, &block) : Stopwatch.inside { super(*arguments) }
        end
        wrapper.send(:ruby2_keywords, name)
      end
    end
  end
end
