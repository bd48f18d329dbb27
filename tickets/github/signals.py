from django.dispatch import Signal

# Sent once for each GitHubEvent, as `event`, inside `channel_locked`. Receivers only store rows.
event_stored = Signal()
