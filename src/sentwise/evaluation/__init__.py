"""Scores against gold labels, comparison of two models, corpus statistics and crowd votes."""
