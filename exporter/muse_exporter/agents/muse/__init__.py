"""All that is particular to Muse Code: its wire format, its store and its names."""
