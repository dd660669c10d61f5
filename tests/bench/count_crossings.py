"""Prints the mean crossings of a cloth in an NPZ file, with itself and any other meshes named, by the shared files' own
counter. It needs NumPy, which Blender has.

    blender -b --python count_crossings.py -- CHECKS_FOLDER FILE.npz CLOTH [OTHER...]
"""
import sys

import numpy as np

checks, path, *names = sys.argv[sys.argv.index("--") + 1 :]
sys.dont_write_bytecode = True
sys.path.insert(0, checks)
from crossings import Surface, crossings

arrays = np.load(path)
surfaces = [Surface.load(arrays, name) for name in names]
frames = range(len(surfaces[0].points))
print("crossings", np.mean([sum(crossings(surfaces[0], other, frame) for other in surfaces) for frame in frames]))
