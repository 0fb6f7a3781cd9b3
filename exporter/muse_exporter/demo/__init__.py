"""Made-up sessions in Muse Code's log format."""
