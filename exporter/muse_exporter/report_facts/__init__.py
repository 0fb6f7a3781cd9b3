"""Reads logs again for what they did within a range of time, where the tracker keeps only how they stand."""
