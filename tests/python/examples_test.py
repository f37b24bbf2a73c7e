"""The Ruby examples, against the same work in NumPy and SciPy."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

EXAMPLES = Path(__file__).parents[2] / "examples"
GEM = Path(os.environ["SKERRY_LIBRARY"]).parents[1] / "ruby"


def run_example(name: str) -> tuple[str, np.ndarray]:
    """What it prints, and the array that it saves."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "result.npy"
        command = ["ruby", "-I", str(GEM), str(EXAMPLES / name), str(saved)]
        return subprocess.check_output(command, text=True), np.load(saved)


@unittest.skipUnless(shutil.which("ruby") and GEM.is_dir(), "needs Ruby and the gem")
class Examples(unittest.TestCase):
    def test_the_spectrogram_is_numpys_and_takes_one_pass(self) -> None:
        printed, levels = run_example("spectrogram.rb")
        time = np.arange(32_000) / 8000
        sound = np.sin(2 * np.pi * (500 + 300 * time) * time) + 0.1 * np.sin(2 * np.pi * 60 * time)
        frames = np.lib.stride_tricks.sliding_window_view(sound, 1024)[::256]
        power = np.abs(np.fft.rfft(frames * np.hanning(1025)[:-1])) ** 2
        np.testing.assert_allclose(levels, 10 * np.log10(power + 1e-4), rtol=0, atol=0.02)
        self.assertIn("122 frames of 513 frequencies, in 1 pass", printed)
        pitches = np.array([line.split()[::2] for line in printed.splitlines()[1:]], float)
        np.testing.assert_allclose(pitches[:, 1], 500 + 600 * pitches[:, 0], rtol=0, atol=8)

    def test_the_potential_is_numpys(self) -> None:
        printed, potential = run_example("poisson.rb")
        y, x = np.mgrid[:192, :256] / 256
        charge = np.exp(-((y - 0.3) ** 2 + (x - 0.35) ** 2) / 0.04**2)
        charge -= np.exp(-((y - 0.45) ** 2 + (x - 0.65) ** 2) / 0.04**2)
        ky, kx = (2 * np.pi * np.fft.fftfreq(n, 1 / 256) for n in charge.shape)
        squares = ky[:, None] ** 2 + kx**2
        squares[0, 0] = np.inf
        expected = np.fft.ifft2(np.fft.fft2(charge) / squares).real
        np.testing.assert_allclose(potential, expected, rtol=0, atol=1e-14 * expected.max())
        self.assertLess(float(printed.split()[-1]), 0.003)

    def test_the_highlights_are_scipys(self) -> None:
        if subprocess.run(
            ["ruby", "-rvips", "-e", ""], capture_output=True, check=False
        ).returncode:
            self.skipTest("needs the gem ruby-vips")
        photo = EXAMPLES / "data/coffee.png"
        with tempfile.NamedTemporaryFile(suffix=".png") as saved:
            command = ["ruby", "-I", GEM, EXAMPLES / "highlights.rb", photo, saved.name]
            printed = subprocess.check_output(command, text=True)
            overlay = np.asarray(Image.open(saved.name))
        colour = np.array(Image.open(photo))
        whiteness = ndimage.median_filter(colour.min(axis=2), 3)
        square = np.ones((3, 3))
        bright = ndimage.white_tophat(whiteness, 31) > 70
        mask = ndimage.binary_fill_holes(ndimage.binary_opening(bright, square))
        labels, count = ndimage.label(mask, square)
        largest = np.bincount(labels.ravel())[1:].max()
        self.assertIn(f"{count} highlights. The largest are:\n{largest} pixels", printed)
        colour[ndimage.binary_dilation(mask, np.ones((5, 5))) & ~mask] = 0, 255, 0
        np.testing.assert_array_equal(overlay, colour)
