"""New commits enter the folder as an edit, in its turn, merged into the team's unmerged work."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from tempfile import TemporaryFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.accounts.access import agent_of
from channels_app.accounts.models import Member
from channels_app.messages.actions import post_message, update_card
from channels_app.messages.models import Message
from channels_app.rooms.access import visible_channels
from tickets.edits.actions import NewFile, lay_over, require_editor
from tickets.edits.models import Edit, Problem
from tickets.edits.queueing import waiting_edits
from tickets.folders.names import check_new, readable
from tickets.github.client import GitHubError
from tickets.github.clone import Clone, own_clone
from tickets.github.commits import entries_of
from tickets.github.models import Fetch, Repository
from tickets.intake.github.merging import Entries, merge_into_folder
from tickets.intake.github.problems import tell_problem
from tickets.leases import rules as leases
from tickets.leases.rules import channel_locked
from tickets.lifecycle.waiting import show_queue
from tickets.locks import held
from tickets.rows import change
from tickets.wakeups import wake_job

logger = logging.getLogger(__name__)

CARD = "github_fetch"
MAX_PATHS_SHOWN = 100


def fetch(repository: Repository, head: str) -> None:
    """One at a time, so that each starts from the commit that the folder really has."""
    under_way = Fetch.objects.filter(repository=repository)
    if head == repository.fetched_commit or under_way.exists():
        return
    with own_clone(repository) as clone:
        commit = clone.fetch(repository.base_branch)
    with channel_locked(repository.channel_id):
        behind = Repository.objects.filter(id=repository.id).exclude(fetched_commit=commit)
        if behind.exists() and not under_way.exists():
            claim = leases.ask(repository.channel_id)
            leases.make_ready(claim)
            wake_job(
                "bring_in", under_way.create(repository=repository, commit=commit, claim=claim).id
            )


def due_fetches() -> QuerySet[Fetch]:
    ended = Q(edit__state__in=(Edit.State.APPLIED, Edit.State.REFUSED))
    return Fetch.objects.filter(Q(claim__lease__isnull=False) | ended)


def bring_in(fetch_id: int) -> None:
    """While its claim holds the lease the folder stands still, so what is merged stays true."""
    if not (known := due_fetches().filter(id=fetch_id).first()):
        return
    channel = known.claim.channel
    with held(f"fetch-{channel.id}", wait=False) as alone:
        fetch = due_fetches().filter(id=fetch_id).first()
        if not alone or fetch is None:
            return
        with translation.override(agent_of(channel.workspace_id).language):
            if fetch.edit is None:
                _take_turn(fetch)
            else:
                _report(fetch, fetch.edit)


def _take_turn(fetch: Fetch) -> None:
    repository, channel_id = fetch.repository, fetch.claim.channel_id
    try:
        fetch.edit = _merge(fetch, repository) if repository else None
    except (GitHubError, ValidationError, OSError) as error:
        logger.warning("channel=%s cannot take in %s: %s", channel_id, fetch.commit, error)
        assert repository
        tell_problem(repository, " ".join(getattr(error, "messages", [str(error)])), fetch.commit)
    with channel_locked(channel_id):
        if fetch.edit:
            leases.make_ready(fetch.edit.claim, at_front=True)
            fetch.save(update_fields=["edit", "kept", "left_out"])
        else:
            fetch.delete()
        leases.release(fetch.claim)
        show_queue(channel_id)


def _merge(fetch: Fetch, repository: Repository) -> Edit:
    with own_clone(repository) as clone:
        old, new = _held(clone, repository.fetched_commit), _held(clone, fetch.commit)
        merged, kept = merge_into_folder(clone, old, new)
        fetch.kept = sorted(kept)
        fetch.left_out = sorted(map(readable, entries_of(clone, fetch.commit).keys() - new.keys()))
        note = f"{fetch.commit[:12]} {repository.name}"
        # An attempt that crashed may have left it, and it must not stay at the back of the queue.
        left = waiting_edits(repository.channel_id).filter(note=note).first()
        files = _contents(clone, merged, sorted(merged))
        return left or lay_over(repository.channel, files, actor=None, note=note)


def _report(fetch: Fetch, edit: Edit) -> None:
    """The channel hears of the first fetch, and of any file that was kept as the team had it."""
    with channel_locked(edit.channel_id):
        repository = Repository.objects.filter(id=fetch.repository_id or 0).first()
        if repository and edit.state == Edit.State.REFUSED:
            tell_problem(repository, str(Problem(edit.problem).label), fetch.commit)
        elif repository:
            if fetch.kept or not repository.fetched_commit:
                _post_card(repository, fetch)
            change(repository, fetched_commit=fetch.commit)
        fetch.delete()


def take_theirs(actor: Member, card_id: int) -> None:
    """Replace the files that a fetch kept with GitHub's. The folder's history keeps the team's."""
    cards = Message.objects.filter(kind=CARD, channel__in=visible_channels(actor))
    card = get_object_or_404(cards, id=card_id)
    require_editor(actor, card.channel)
    repository = get_object_or_404(Repository, channel=card.channel, name=card.data["repository"])
    if card.data["replaced_by"] or not card.data["kept"]:
        raise ValidationError(_("This has been settled already."))
    try:
        with own_clone(repository) as clone:
            theirs = _contents(
                clone, _held(clone, clone.fetch(repository.base_branch)), card.data["kept"]
            )
            lay_over(card.channel, theirs, actor=actor, note=repository.name)
    except GitHubError as error:
        raise ValidationError(str(error)) from None
    update_card(card, text=card.text, data=card.data | {"replaced_by": actor.name})


def _held(clone: Clone, commit: str) -> Entries:
    """What a folder can hold of it: no submodule, huge file or unfit name."""
    if not commit or not clone.text("rev-list", "--ignore-missing", "--max-count=1", commit):
        return {}
    entries = entries_of(clone, commit)
    blobs = {path: entry for path, entry in entries.items() if not entry.startswith("160000")}
    sizes = clone.text("cat-file", "--batch-check=%(objectsize)", feed=_names(blobs)).split()
    fit = {}
    for (path, entry), size in zip(blobs.items(), sizes, strict=True):
        with suppress(ValidationError):
            check_new(path)
            if int(size) <= settings.MAX_UPLOAD_BYTES:
                fit[path] = entry
    return fit


def _contents(
    clone: Clone, entries: Entries, paths: list[str]
) -> Iterator[tuple[str, NewFile | None]]:
    present = {path: entries[path] for path in paths if entries.get(path)}
    yield from ((path, None) for path in paths if path not in present)
    with TemporaryFile(dir=clone.scratch) as blobs:
        clone.git("cat-file", "--batch=%(objectsize)", feed=_names(present), output=blobs)
        blobs.seek(0)
        for path, entry in present.items():
            content = BytesIO(blobs.read(int(blobs.readline())))
            blobs.seek(1, os.SEEK_CUR)
            yield path, NewFile(content, entry.split()[0])


def _names(entries: Entries) -> bytes:
    return "".join(f"{entry.split()[1]}\n" for entry in entries.values()).encode()


def _post_card(repository: Repository, fetch: Fetch) -> None:
    agent = agent_of(repository.channel.workspace_id)
    data = {
        "repository": repository.name,
        "url": repository.url,
        "branch": repository.base_branch,
        "kept": fetch.kept,
        "left_out": fetch.left_out[:MAX_PATHS_SHOWN],
        "replaced_by": "",
    }
    with translation.override(agent.language):
        text = _("The folder now has the latest files of %(repository)s.") % data
        if fetch.kept:
            text += " " + _("These were changed here too, so the folder keeps its own version:")
            text += " " + ", ".join(fetch.kept)[:2000]
    post_message(agent, repository.channel, text, kind=CARD, data=data)
