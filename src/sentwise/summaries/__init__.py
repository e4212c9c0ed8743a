"""Extractive summaries without torch: candidates, features, the head, selection and ROUGE."""
