from django.dispatch import Signal

# Sent with `message` and `addressed`, once per message, inside the transaction that stores it.
message_posted = Signal()

# Sent with `message`, as it is afterwards, inside the transaction that changes it.
message_edited = Signal()
message_deleted = Signal()
