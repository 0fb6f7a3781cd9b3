"""What a log cannot show: processes, progress records, git and sleep."""
