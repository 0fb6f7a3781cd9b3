"""Tells people about incidents: what each channel is owed, the words for it, and the channels."""
