"""Sentence splitting, headings and windows."""
