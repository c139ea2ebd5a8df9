"""How the samplers' loops are compiled.

They allocate nothing, so they go without numba's reference counting, which would cost more than
the sampling and double the time to compile.
"""

import inspect
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import register_jitable

# Sums may be reordered, so that loops over topics vectorise. Infinities keep their meaning.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

# Called from compiled code.
step = register_jitable(**_OPTIONS)
# A step that runs for every word, where a call would cost as much as the work.
inlined = register_jitable(forceinline=True, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, on any thread, and keep the machine code on disk.

    numba's cache notices edits to the kernel's own file only, and would go on running an old
    version of the steps that it calls. So the cached name carries a checksum of their folders.
    """
    folders = Path(__file__).parent, Path(inspect.getfile(function)).parent
    files = [file for folder in folders for file in sorted(folder.glob("*.py"))]
    function.__qualname__ += f"_{zlib.crc32(b''.join(map(Path.read_bytes, files))):08x}"
    jit = partial(njit, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
    try:
        return jit(cache=True)(function)
    except RuntimeError:  # numba found no folder to write to, so each process compiles anew.
        return jit()(function)
