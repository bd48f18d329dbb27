from django.dispatch import Signal

# Who may get in has changed. Sent with `actor`, `event`, and the `name` or `role` concerned, inside
# the transaction that changes it.
administered = Signal()

# Sent with `actor` and `member`, inside the transaction that shuts the member out.
deactivated = Signal()
