"""Small matrices have the same peers as large ones."""

from .factor import peers

__all__ = ["peers"]
