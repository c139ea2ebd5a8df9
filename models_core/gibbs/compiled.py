"""How the samplers' loops are compiled.

They allocate nothing, so they go without numba's reference counting, which would cost more than
the sampling and double the time to compile. numba's cache notices only edits to the file of the
kernel itself: after editing a step in another file, delete the `__pycache__` folders.
"""

from numba import njit
from numba.extending import register_jitable

# Sums may be reordered, so that loops over topics vectorise. Infinities keep their meaning.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

# Called from Python, on any thread.
kernel = njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
# Called from compiled code.
step = register_jitable(**_OPTIONS)
# A step that runs for every word, where a call would cost as much as the work.
inlined = register_jitable(forceinline=True, **_OPTIONS)
