# frozen_string_literal: true

module Skerry
  # Solves a small real system that is singular to working precision, but not exactly.
  #
  # Skerry refuses such a matrix. LAPACK gives the solution for one that differs from it only by
  # rounding, and Rumale's manifold learners count on that. They also pass the Gram matrix of
  # vectors of which one is zero. So an unknown whose row and column are both zero gets 0, which is
  # its least-squares value.
  module NearSingular
    LARGEST = 64
    PRIME = 2_147_483_629 # The product of two residues is a Fixnum.

    module_function

    # nil if the matrix is exactly singular, or the system isn't one that this suits.
    def solve(a, b)
      a, b = [a, b].map { |operand| NArray.cast(operand) }
      among((a.ne(0).any?(axis: 0) | a.ne(0).any?(axis: 1)).where, a, b) if suits?(a) && b.ndim <= 2
    end

    def suits?(a)
      a.ndim == 2 && a.shape[0] <= LARGEST && !a.is_a?(ComplexArray) && DFloat.cast(a).isfinite.all?
    end

    def among(used, a, b)
      return if used.empty? || !regular?(residues(a = a[used, used].dup))

      part = nudged_solution(a, b[used, false])
      warn_once if part
      part&.class&.zeros(b.shape)&.tap { |x| x[used, false] = part }
    end

    # A float is a whole number times a power of 2, so it has an exact residue.
    def residues(a)
      powers = Hash.new { |known, exponent| known[exponent] = 2.pow(exponent + 1074, PRIME) }
      a.to_a.each do |row|
        row.map! do |element|
          fraction, exponent = Math.frexp(element)
          Math.ldexp(fraction, 53).to_i % PRIME * powers[exponent] % PRIME
        end
      end
    end

    # A determinant that isn't 0 modulo a prime isn't 0.
    def regular?(rows)
      until rows.empty?
        lead = rows.delete_at(rows.index { |row| row[0].positive? } || (return false))
        inverse = lead.shift.pow(PRIME - 2, PRIME)
        rows.each { |row| subtract(row, row.shift * inverse % PRIME, lead) }
      end
      true
    end

    def subtract(row, factor, lead)
      index = -1
      row.map! { |element| (element - (factor * lead[index += 1])) % PRIME }
    end

    # The diagonal moves by no more than the rounding of an elimination may move it.
    def nudged_solution(a, b)
      type = a.is_a?(SFloat) ? SFloat : DFloat
      nudge = 4 * a.shape[0] * type::EPSILON * a.abs.max
      Linalg.solve(a + (type.eye(a.shape[0]) * nudge), b)
    rescue LinalgError
      nil
    end

    def warn_once
      return if Thread.current.thread_variable_get(:skerry_warned_of_singular)

      Thread.current.thread_variable_set(:skerry_warned_of_singular, true)
      warn "Numo::Linalg.solve: a matrix is singular to working precision, so its solution may " \
           "have no correct digits"
    end
  end
  private_constant :NearSingular
end
