"""A chat as the Channels tutorial builds it, with sign-in, and each message stored and drawn."""
