from django.db import models

from channels_app.messages.models import Message


class SearchEntry(models.Model):
    """An ordinary row, which a backup copies. The database indexes it on insert: see `index`."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    terms = models.TextField()
    # Terms only say that the pieces of a word occur. This says whether the word does.
    folded_text = models.TextField()
    created_at = models.DateTimeField(db_index=True)
