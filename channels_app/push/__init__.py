"""Web Push: who is told of what, on which devices, through a durable outbox."""
