"""golfsim: a toolkit for research on the card game Golf.

The public API is the names in `__init__.pyi`. Each is imported when first used, so that the command
line need not wait for Numba or pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
