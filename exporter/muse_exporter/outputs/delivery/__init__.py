"""What every output that sends over HTTP shares: the connection, what an answer means, waiting and a thread."""
