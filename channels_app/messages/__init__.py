"""Messages, threads and cards."""
