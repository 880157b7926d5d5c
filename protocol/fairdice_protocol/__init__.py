"""All that the house and its clients must agree on. Nothing here does I/O, reads a clock or draws randomness.

The `__init__` modules import nothing, so that checking a proof loads only what it needs.
"""

__version__ = "0.2.0"
