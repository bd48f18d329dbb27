from collections.abc import Iterable

from channels_app.accounts.models import Member
from channels_app.messages.models import Message
from channels_app.push.models import Notification


def notify(message: Message, members: Iterable[Member], kind: str) -> None:
    """Only stores rows. Whether each person wants it, and may read it, is asked when it is sent.

    A person hears of a message once, as the kind that was named last.
    """
    people = {each.id for each in members if not each.is_bot} - {message.author_id}
    Notification.objects.bulk_create(
        [Notification(message=message, member_id=each, kind=kind) for each in sorted(people)],
        update_conflicts=True,
        unique_fields=["message", "member"],
        update_fields=["kind"],
    )
