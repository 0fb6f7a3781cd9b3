"""Reads and writes progress records, in which an agent or a job declares how its work is going."""
