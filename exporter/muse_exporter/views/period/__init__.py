"""The report on a range of time: made safe, put into words, and written as JSON or Markdown."""
