"""Find out how long an AI assistant keeps following instructions.

The names here and in `attrition.testing` are the whole public interface. Every other module is private.
"""

import lazy_loader as _lazy_loader

from attrition import audit, report

# Python binds a subpackage's name here on its first import, and these would then hide the functions of the same name.
del audit, report

# The names are listed in __init__.pyi and imported on first use, so that `attrition --help` starts at once.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
