"""The values that every layer shares: the vocabulary, events, steps and reports."""
