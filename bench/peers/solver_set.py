"""The solvers of solver_set.rb, in plain NumPy or CuPy, and in JAX."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Fields = tuple[Any, ...]

IN, LO, HI = slice(1, -1), slice(None, -2), slice(2, None)
VELOCITIES = ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1))
WEIGHTS = (4 / 9, *[1 / 9] * 4, *[1 / 36] * 4)


def around(a: Any) -> Any:
    return a[LO, IN] + a[HI, IN] + a[IN, LO] + a[IN, HI]


def corners(a: Any) -> Any:
    return (a[:-1, :-1] + a[:-1, 1:] + a[1:, :-1] + a[1:, 1:]) * 0.25


class SolverSet:
    def __init__(self, xp: Any, ndimage: Any) -> None:
        self.xp, self.ndimage = xp, ndimage

    def prepare(self, program: str, steps: int) -> Callable[[Any], Fields]:
        return lambda noise: getattr(self, program)(noise, steps)

    def repeat(self, steps: int, step: Callable[..., Fields], *fields: Any) -> Fields:
        for _ in range(steps):
            fields = step(*fields)
        return fields

    def put(self, a: Any, index: Any, value: Any) -> Any:
        a[index] = value
        return a

    def add(self, a: Any, index: Any, value: Any) -> Any:
        a[index] += value
        return a

    def sobel(self, image: Any, axis: int) -> Any:
        return self.ndimage.sobel(image, axis)

    def gaussian(self, image: Any) -> Any:
        return self.ndimage.gaussian_filter(image, 1.5)

    def reaction_diffusion(self, noise: Any, steps: int) -> Fields:
        def laplacian(a: Any) -> Any:
            roll = self.xp.roll
            return roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1) - a * 4.0

        def step(u: Any, v: Any) -> Fields:
            r = u * v * v
            return (
                u + laplacian(u) * 0.16 - r + (1.0 - u) * 0.04,
                v + laplacian(v) * 0.08 + r - v * 0.1,
            )

        return self.repeat(steps, step, 1.0 - noise * 0.5, noise * 0.25)

    def flux_form(self, noise: Any, steps: int) -> Fields:
        def step(u: Any) -> Fields:
            f = u * u * 0.5
            outflow = f[HI, IN] - f[LO, IN] + f[IN, HI] - f[IN, LO]
            u = self.put(u, (IN, IN), around(u) * 0.25 - outflow * 0.1)
            u = self.put(u, 0, u[1])
            u = self.put(u, -1, u[-2])
            u = self.put(u, np.s_[:, 0], u[:, 1])
            return (self.put(u, np.s_[:, -1], u[:, -2]),)

        return self.repeat(steps, step, noise.copy())

    def conjugate_gradient(self, noise: Any, steps: int) -> Fields:
        def step(x: Any, r: Any, p: Any, old: Any) -> Fields:
            q = p[IN, IN] * 4.0 - p[LO, IN] - p[HI, IN] - p[IN, LO] - p[IN, HI]
            a = old / (p[IN, IN] * q).sum()
            x += p[IN, IN] * a
            r -= q * a
            rr = (r * r).sum()
            return x, r, self.put(p, (IN, IN), r + p[IN, IN] * (rr / old)), rr

        r = noise[IN, IN] - 0.5
        p = self.put(self.xp.zeros_like(noise), (IN, IN), r)
        return self.repeat(steps, step, self.xp.zeros_like(r), r, p, (r * r).sum())[:1]

    def heat_5_points(self, noise: Any, steps: int) -> Fields:
        def step(u: Any) -> Fields:
            return (self.put(u, (IN, IN), around(u) * 0.2 + u[IN, IN] * 0.2),)

        return self.repeat(steps, step, noise.copy())

    def heat_7_points(self, noise: Any, steps: int) -> Fields:
        def step(u: Any) -> Fields:
            faces = u[LO, IN, IN] + u[HI, IN, IN] + u[IN, LO, IN] + u[IN, HI, IN]
            faces = faces + u[IN, IN, LO] + u[IN, IN, HI]
            return (self.put(u, (IN, IN, IN), faces * 0.125 + u[IN, IN, IN] * 0.25),)

        return self.repeat(steps, step, noise.copy())

    def corner_response(self, image: Any, _steps: int) -> Fields:
        dy, dx = self.sobel(image, 0), self.sobel(image, 1)
        xx, yy, xy = (self.gaussian(product) for product in (dx * dx, dy * dy, dx * dy))
        return ((xx * yy - xy * xy - (xx + yy) ** 2 * 0.04).max().reshape(1),)

    def sharpen(self, image: Any, _steps: int) -> Fields:
        logs = self.xp.log(image + 1.0)
        return (self.xp.exp(logs * 2.0 - self.gaussian(logs)),)

    def shallow_water(self, noise: Any, steps: int) -> Fields:
        def step(h: Any, u: Any, v: Any, flux_x: Any, flux_y: Any) -> Fields:
            u = self.add(u, np.s_[:, IN], corners(v) * 0.01 - (h[:, 1:] - h[:, :-1]) * 0.2)
            v = self.add(v, IN, corners(u) * -0.01 - (h[1:] - h[:-1]) * 0.2)
            flux_x = self.put(flux_x, np.s_[:, IN], u[:, IN] * (h[:, 1:] + h[:, :-1]) * 0.5)
            flux_y = self.put(flux_y, IN, v[IN] * (h[1:] + h[:-1]) * 0.5)
            h -= (flux_x[:, 1:] - flux_x[:, :-1] + flux_y[1:] - flux_y[:-1]) * 0.2
            return h, u, v, flux_x, flux_y

        side = len(noise)
        u, v = self.xp.zeros((side, side + 1)), self.xp.zeros((side + 1, side))
        h, u, v, *_ = self.repeat(steps, step, 1.0 + noise * 0.1, u, v, u.copy(), v.copy())
        return h - 1.0, u, v

    def relax(self, u: Any, source: Any, sweeps: int) -> Any:
        def sweep(u: Any) -> Fields:
            return (self.put(u, (IN, IN), u[IN, IN] * 0.2 + (around(u) + source[IN, IN]) * 0.2),)

        return self.repeat(sweeps, sweep, u)[0]

    def v_cycle(self, u: Any, source: Any) -> Any:
        last = len(u) - 1
        if last <= 8 or last % 2:
            return self.relax(u, source, 8)
        u = self.relax(u, source, 2)
        inner = source[IN, IN] + around(u) - u[IN, IN] * 4.0
        residual = self.put(self.xp.zeros_like(u), (IN, IN), inner)
        rows = residual[2:-2:2] * 2.0 + residual[1:-3:2] + residual[3:-1:2]
        inner = (rows[:, 2:-2:2] * 2.0 + rows[:, 1:-3:2] + rows[:, 3:-1:2]) * 0.25
        coarse = self.put(self.xp.zeros((last // 2 + 1,) * 2), (IN, IN), inner)
        error = self.v_cycle(self.xp.zeros_like(coarse), coarse)
        u = self.add(u, np.s_[::2, ::2], error)
        u = self.add(u, np.s_[1::2, ::2], (error[:-1] + error[1:]) * 0.5)
        u = self.add(u, np.s_[::2, 1::2], (error[:, :-1] + error[:, 1:]) * 0.5)
        u = self.add(u, np.s_[1::2, 1::2], corners(error))
        return self.relax(u, source, 2)

    def multigrid(self, noise: Any, steps: int) -> Fields:
        source = noise - 0.5
        return self.repeat(steps, lambda u: (self.v_cycle(u, source),), self.xp.zeros_like(noise))

    def lattice_boltzmann(self, noise: Any, steps: int) -> Fields:
        columns = np.column_stack((VELOCITIES, WEIGHTS)).T.reshape(3, 9, 1, 1)
        cy, cx, w = (self.xp.asarray(column) for column in columns)

        def step(f: Any) -> Fields:
            density = f.sum(axis=0)
            ux, uy = (f * cx).sum(axis=0) / density, (f * cy).sum(axis=0) / density
            cu = (cx * ux + cy * uy) * 3.0
            equilibrium = w * density * (1.0 + cu + cu * cu * 0.5 - (ux * ux + uy * uy) * 1.5)
            f += (equilibrium - f) * 1.2
            for k in range(1, 9):
                f = self.put(f, k, self.xp.roll(f[k], VELOCITIES[k], (0, 1)))
            return (f,)

        return self.repeat(steps, step, w * (1.0 + noise * 0.1))

    def softmax(self, rows: Any, _steps: int) -> Fields:
        weights = self.xp.exp(rows - rows.max(axis=1, keepdims=True))
        return (weights / weights.sum(axis=1, keepdims=True),)

    def normalise(self, rows: Any, _steps: int) -> Fields:
        spread = rows.std(axis=1, ddof=1, keepdims=True)
        return ((rows - rows.mean(axis=1, keepdims=True)) / spread,)


class JaxSolverSet(SolverSet):
    """Each solver is compiled whole. JAX has no such filters, so they are sums of slices."""

    def __init__(self, jax: Any) -> None:
        super().__init__(jax.numpy, None)
        self.jax = jax

    def prepare(self, program: str, steps: int) -> Callable[[Any], Fields]:
        return self.jax.jit(super().prepare(program, steps))

    def repeat(self, steps: int, step: Callable[..., Fields], *fields: Any) -> Fields:
        return self.jax.lax.fori_loop(0, steps, lambda _, state: step(*state), fields)

    def put(self, a: Any, index: Any, value: Any) -> Any:
        return a.at[index].set(value)

    def add(self, a: Any, index: Any, value: Any) -> Any:
        return self.put(a, index, a[index] + value)

    def correlate(self, image: Any, taps: list[float], axis: int) -> Any:
        widths = [(len(taps) // 2,) * 2 if along == axis else (0, 0) for along in (0, 1)]
        padded = self.xp.pad(image, widths, mode="symmetric")
        extent = image.shape[axis]
        return sum(
            self.jax.lax.slice_in_dim(padded, i, i + extent, axis=axis) * tap
            for i, tap in enumerate(taps)
            if tap
        )

    def sobel(self, image: Any, axis: int) -> Any:
        return self.correlate(self.correlate(image, [-1, 0, 1], axis), [1, 2, 1], 1 - axis)

    def gaussian(self, image: Any) -> Any:
        bell = [math.exp(-0.5 * (offset / 1.5) ** 2) for offset in range(-6, 7)]
        taps = [height / sum(bell) for height in bell]
        return self.correlate(self.correlate(image, taps, 0), taps, 1)
