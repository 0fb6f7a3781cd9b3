"""The file format of a progress record: JSON, or the text form that people and agents write by hand."""
