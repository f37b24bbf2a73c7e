# frozen_string_literal: true

# Whole solvers as they are written for Numo. Each takes noise in [0, 1), which it leaves alone, and
# a number of steps, and returns its fields. peers/solver_set.py has the same ones.
class SolverSet
  I = (1..-2)
  LO = (0..-3)
  HI = (2..-1)
  VELOCITIES = [[0, 0], [0, 1], [1, 0], [0, -1], [-1, 0], [1, 1], [1, -1], [-1, -1], [-1, 1]].freeze
  WEIGHTS = [4.0 / 9, *[1.0 / 9] * 4, *[1.0 / 36] * 4].freeze

  # +library+ is Numo or Skerry.
  def initialize(library)
    @library = library
  end

  # Gray and Scott's model, on a torus.
  def reaction_diffusion(noise, steps)
    u = 1.0 - (noise * 0.5)
    v = noise * 0.25
    steps.times do
      r = u * v * v
      u = u + (laplacian(u) * 0.16) - r + ((1.0 - u) * 0.04)
      v = v + (laplacian(v) * 0.08) + r - (v * 0.1)
    end
    [u, v]
  end

  # Burgers' equation by Lax and Friedrichs' scheme, with open boundaries.
  def flux_form(noise, steps)
    u = noise.dup
    steps.times do
      f = u * u * 0.5
      u[I, I] = (around(u) * 0.25) - ((f[HI, I] - f[LO, I] + f[I, HI] - f[I, LO]) * 0.1)
      u[0, true] = u[1, true]
      u[-1, true] = u[-2, true]
      u[true, 0] = u[true, 1]
      u[true, -1] = u[true, -2]
    end
    [u]
  end

  def conjugate_gradient(noise, steps)
    r = noise[I, I] - 0.5
    x = r.new_zeros
    p = noise.new_zeros
    p[I, I] = r
    rr = (r * r).sum
    steps.times do
      q = (p[I, I] * 4.0) - p[LO, I] - p[HI, I] - p[I, LO] - p[I, HI]
      a = rr / (p[I, I] * q).sum
      x += p[I, I] * a
      r -= q * a
      old = rr
      rr = (r * r).sum
      p[I, I] = r + (p[I, I] * (rr / old))
    end
    [x]
  end

  def heat_5_points(noise, steps)
    u = noise.dup
    steps.times { u[I, I] = (around(u) * 0.2) + (u[I, I] * 0.2) }
    [u]
  end

  def heat_7_points(noise, steps)
    u = noise.dup
    steps.times do
      faces = u[LO, I, I] + u[HI, I, I] + u[I, LO, I] + u[I, HI, I] + u[I, I, LO] + u[I, I, HI]
      u[I, I, I] = (faces * 0.125) + (u[I, I, I] * 0.25)
    end
    [u]
  end

  # The strongest of Harris and Stephens' responses.
  def corner_response(image, _steps)
    dy = sobel(image, 0)
    dx = sobel(image, 1)
    xx, yy, xy = [dx * dx, dy * dy, dx * dy].map { |product| gaussian(product) }
    [@library::DFloat[((xx * yy) - (xy * xy) - (((xx + yy)**2) * 0.04)).max]]
  end

  # Unsharp masking of the logarithm: one filter, with a formula on each side.
  def sharpen(image, _steps)
    logs = @library::NMath.log(image + 1.0)
    [@library::NMath.exp((logs * 2.0) - gaussian(logs))]
  end

  # A rotating basin on Arakawa's C grid: depths on cells, and velocities on their faces.
  def shallow_water(noise, steps)
    side = noise.shape[0]
    h = 1.0 + (noise * 0.1)
    u = noise.class.zeros(side, side + 1)
    v = noise.class.zeros(side + 1, side)
    flux_x = u.dup
    flux_y = v.dup
    steps.times do
      u[true, I] += (corners(v) * 0.01) - ((h[true, 1..] - h[true, 0..-2]) * 0.2)
      v[I, true] -= (corners(u) * 0.01) + ((h[1.., true] - h[0..-2, true]) * 0.2)
      flux_x[true, I] = u[true, I] * (h[true, 1..] + h[true, 0..-2]) * 0.5
      flux_y[I, true] = v[I, true] * (h[1.., true] + h[0..-2, true]) * 0.5
      h -= (flux_x[true, 1..] - flux_x[true, 0..-2] + flux_y[1.., true] - flux_y[0..-2, true]) * 0.2
    end
    [h - 1.0, u, v]
  end

  # Poisson's equation, with a V-cycle a step. A side of 2^k + 1 gives the most levels.
  def multigrid(noise, steps)
    source = noise - 0.5
    u = noise.new_zeros
    steps.times { v_cycle(u, source) }
    [u]
  end

  # D2Q9 with one relaxation time, on a torus.
  def lattice_boltzmann(noise, steps)
    cy, cx, w = [*VELOCITIES.transpose, WEIGHTS].map { |list| noise.class[*list].reshape(9, 1, 1) }
    f = w * (1.0 + (noise * 0.1))
    steps.times do
      density = f.sum(axis: 0)
      ux = (f * cx).sum(axis: 0) / density
      uy = (f * cy).sum(axis: 0) / density
      cu = ((cx * ux) + (cy * uy)) * 3.0
      equilibrium = w * density * (1.0 + cu + (cu * cu * 0.5) - (((ux * ux) + (uy * uy)) * 1.5))
      f += (equilibrium - f) * 1.2
      VELOCITIES.each_with_index do |(down, right), k|
        f[k, true, true] = roll(roll(f[k, true, true], down, 0), right, 1) unless k.zero?
      end
    end
    [f]
  end

  def softmax(rows, _steps)
    weights = @library::NMath.exp(rows - rows.max(axis: 1, keepdims: true))
    [weights / weights.sum(axis: 1, keepdims: true)]
  end

  def normalise(rows, _steps)
    [(rows - rows.mean(axis: 1, keepdims: true)) / rows.stddev(axis: 1, keepdims: true)]
  end

  private

  def along(a, axis, range) = axis.zero? ? a[range, true] : a[true, range]

  def roll(a, shift, axis)
    return a if shift.zero?

    along(a, axis, -shift..).concatenate(along(a, axis, 0..(-shift - 1)), axis:)
  end

  def laplacian(a) = roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1) - (a * 4.0)

  def around(a) = a[LO, I] + a[HI, I] + a[I, LO] + a[I, HI]

  def corners(a) = (a[0..-2, 0..-2] + a[0..-2, 1..] + a[1.., 0..-2] + a[1.., 1..]) * 0.25

  def relax(u, source, sweeps)
    sweeps.times { u[I, I] = (u[I, I] * 0.2) + ((around(u) + source[I, I]) * 0.2) }
  end

  def v_cycle(u, source)
    last = u.shape[0] - 1
    return relax(u, source, 8) if last <= 8 || last.odd?

    relax(u, source, 2)
    residual = u.new_zeros
    residual[I, I] = source[I, I] + around(u) - (u[I, I] * 4.0)
    below, centre, above = [1, 2, 3].map { |first| (first..(last - 4 + first)).step(2) }
    rows = (residual[centre, true] * 2.0) + residual[below, true] + residual[above, true]
    coarse = u.class.zeros((last / 2) + 1, (last / 2) + 1)
    coarse[I, I] = ((rows[true, centre] * 2.0) + rows[true, below] + rows[true, above]) * 0.25
    error = coarse.new_zeros
    v_cycle(error, coarse)
    even = (0..last).step(2)
    odd = (1..(last - 1)).step(2)
    u[even, even] += error
    u[odd, even] += (error[0..-2, true] + error[1.., true]) * 0.5
    u[even, odd] += (error[true, 0..-2] + error[true, 1..]) * 0.5
    u[odd, odd] += corners(error)
    relax(u, source, 2)
  end

  # Numo has no filters, so there these two are sums of slices.
  def sobel(image, axis)
    return image.sobel_filter(axis, boundary: :symmetric) if image.respond_to?(:sobel_filter)

    correlate(correlate(image, [-1.0, 0.0, 1.0], axis), [1.0, 2.0, 1.0], 1 - axis)
  end

  def gaussian(image)
    return image.gaussian_filter(1.5, boundary: :symmetric) if image.respond_to?(:gaussian_filter)

    bell = (-6..6).map { |offset| Math.exp(-0.5 * ((offset / 1.5)**2)) }
    taps = bell.map { |height| height / bell.sum }
    correlate(correlate(image, taps, 0), taps, 1)
  end

  def correlate(image, taps, axis)
    radius = taps.size / 2
    first, last = [0...radius, (-radius..)].map { |edge| along(image, axis, edge).reverse(axis) }
    padded = first.concatenate(image, last, axis:)
    extent = image.shape[axis]
    taps.each_with_index.map { |tap, i| along(padded, axis, i...(i + extent)) * tap }.reduce(:+)
  end
end
