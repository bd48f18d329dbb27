from django.dispatch import Signal

# Sent with `message` and `addressed`, once per message, inside the transaction that stores it.
message_posted = Signal()
