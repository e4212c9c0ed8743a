"""Sentwise reads a document sentence by sentence."""

__version__ = "0.1.0"
