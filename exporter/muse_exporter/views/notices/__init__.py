"""The words of a notice, at one channel's content level."""
