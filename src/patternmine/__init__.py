"""Find patterns in crime records: fast, exact and offline."""

import lazy_loader

# The names in __init__.pyi load at first use, so that importing the package, and `--help`, cost almost nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
