"""Who gets what at every address. The ids are those of `conftest.py`, in a private channel.

    owner            an admin in the channel, who wrote and asked for everything there
    teammate, guest  in the channel
    outsider         a member of the workspace who is not
    other workspace  an admin elsewhere, who was in the channel and is deactivated
    signed out

"ok" is any success, and "shut" is a refusal or the way to the sign-in page. Whatever the status,
nothing of the channel may reach the last three.
"""

from dataclasses import dataclass

from tests.conftest import PASSWORD

# A row is one line, however long.
# ruff: noqa: E501
# fmt: off
#                  owner teammate guest outsider other signed out
PUBLIC          = "ok    ok       ok    ok       ok    ok"
SIGNED_IN       = "ok    ok       ok    ok       ok    shut"
NO_GUESTS       = "ok    ok       403   ok       ok    shut"
ADMINS          = "ok    403      403   403      ok    shut"
ADMINS_UNSEEN   = "ok    404      404   404      ok    shut"
WORKSPACE       = "ok    ok       ok    ok       404   shut"
WORKSPACE_TEAM  = "ok    ok       404   ok       404   shut"
WORKSPACE_ADMIN = "ok    403      403   403      404   shut"
CHANNEL         = "ok    ok       ok    404      404   shut"
CHANNEL_TEAM    = "ok    ok       403   404      404   shut"
AUTHOR          = "ok    403      403   404      404   shut"
OWNER_ALONE     = "ok    404      404   404      404   shut"
NOBODY          = "404   404      404   404      404   404"


@dataclass(frozen=True)
class Row:
    request: str
    rule: str
    body: dict


def row(request, rule, /, **body):
    return Row(request, rule, body)


def refused(status, rule):
    """For a request that gets past the guard and then fails for a reason of its own."""
    return rule.replace("ok", str(status))


TABLE = [
    # Getting in
    row("GET /setup/wrong/", refused("shut", PUBLIC)),
    row("GET /demo/wrong/", NOBODY),
    row("GET /sign-in/", PUBLIC),
    row("POST /sign-out/", refused("shut", PUBLIC)),
    row("POST /language/", PUBLIC, language="ko"),
    row("GET /join/{code}/", PUBLIC),
    row("GET /join/wrong/", NOBODY),
    row("GET /reset/{member}/{reset}/", PUBLIC),
    row("GET /reset/{bystander}/{reset}/", NOBODY),
    row("POST /oidc/", NOBODY),
    row("GET /oidc/callback/", NOBODY),
    row("POST /api/v1/auth/token/", PUBLIC, username="guest", password=PASSWORD),
    row("POST /api/v1/auth/reset/{member}/{reset}/", PUBLIC, password="another horse"),
    row("POST /api/v1/join/{code}/", "ok ok ok ok 403 ok", username="new", password=PASSWORD),
    row("GET /api/", PUBLIC),
    row("GET /api/v1/schema/", PUBLIC),
    # People
    row("GET /members/", SIGNED_IN),
    row("POST /members/", ADMINS, username="new", password=PASSWORD, role="admin"),
    row("GET /members/{bystander}/", WORKSPACE_TEAM),
    row("POST /members/{member}/", WORKSPACE_ADMIN, role="admin"),
    row("POST /members/{member}/reset-link/", WORKSPACE_ADMIN),
    row("POST /invites/", ADMINS, role="admin", days=1),
    row("GET /invites/teams/", ADMINS),
    row("POST /invites/teams/new/", ADMINS, teams="Red", channels_each=2, days=1),
    row("GET /invites/{invite}/", OWNER_ALONE),
    row("POST /workspace/", ADMINS, name="New", language="en"),
    row("POST /workspaces/new/", ADMINS, name="New", language="en"),
    row("GET /api/v1/members/?workspace={workspace}", WORKSPACE),
    row("POST /api/v1/members/", ADMINS, username="new", password=PASSWORD),
    row("GET /api/v1/members/{bystander}/", WORKSPACE_TEAM),
    row("PATCH /api/v1/members/{member}/", WORKSPACE_ADMIN, role="admin"),
    row("POST /api/v1/members/{member}/reset-link/", WORKSPACE_ADMIN),
    row("GET /api/v1/invites/", ADMINS),
    row("POST /api/v1/invites/", ADMINS),
    row("DELETE /api/v1/invites/{invite}/", OWNER_ALONE),
    row("GET /api/v1/workspaces/", SIGNED_IN),
    row("POST /api/v1/workspaces/", ADMINS, name="New", language="en"),
    row("PUT /api/v1/workspaces/{workspace}/", WORKSPACE_ADMIN, name="New", language="en"),
    # One's own account
    row("GET /account/", SIGNED_IN),
    row("GET /account/password/", SIGNED_IN),
    row("GET /account/tokens/", SIGNED_IN),
    row("POST /account/tokens/{token}/revoke/", OWNER_ALONE),
    row("GET /api/v1/me/", SIGNED_IN),
    row("PATCH /api/v1/me/", SIGNED_IN, name="New"),
    row("POST /api/v1/me/password/", SIGNED_IN, current_password=PASSWORD, password="new horse"),
    row("GET /api/v1/me/tokens/", SIGNED_IN),
    row("DELETE /api/v1/me/tokens/{token}/", OWNER_ALONE),
    # Push
    row("GET /account/notifications/", SIGNED_IN),
    row("GET /manifest.webmanifest", PUBLIC),
    row("GET /service-worker.js", PUBLIC),
    row("GET /api/v1/push/devices/", SIGNED_IN),
    row("POST /api/v1/push/devices/", refused(400, SIGNED_IN)),
    row("DELETE /api/v1/push/devices/{device}/", OWNER_ALONE),
    row("GET /api/v1/push/settings/", SIGNED_IN),
    row("PATCH /api/v1/push/settings/", SIGNED_IN, quiet=True),
    row("POST /api/v1/push/test/", "ok 400 400 400 400 shut"),
    # Search
    row("GET /search/?q=zanz&channel={channel}", SIGNED_IN),
    row("GET /search/suggestions/?q=zanz", SIGNED_IN),
    row("GET /api/v1/search/?q=zanz", SIGNED_IN),
    # Channels
    row("GET /", SIGNED_IN),
    row("GET /activity/", SIGNED_IN),
    row("GET /channels/", SIGNED_IN),
    row("POST /channels/new/", NO_GUESTS, name="new", kind="talk"),
    row("POST /directs/new/", SIGNED_IN, people="{member}"),
    row("GET /channels/{public}/", WORKSPACE_TEAM),
    row("GET /channels/{channel}/", CHANNEL),
    row("POST /channels/{channel}/details/", CHANNEL_TEAM, name="renamed"),
    row("GET /channels/{channel}/heading/", CHANNEL),
    row("GET /api/v1/channels/", SIGNED_IN),
    row("POST /api/v1/channels/", NO_GUESTS, name="new", kind="talk"),
    row("POST /api/v1/directs/", WORKSPACE, members=["{member}"]),
    row("GET /api/v1/unread/", SIGNED_IN),
    row("GET /api/v1/channels/{channel}/", CHANNEL),
    row("PATCH /api/v1/channels/{channel}/", CHANNEL_TEAM, archived=True),
    row("GET /api/v1/channels/{channel}/members/", CHANNEL),
    row("POST /api/v1/channels/{channel}/members/", CHANNEL_TEAM, member="{member}"),
    row("DELETE /api/v1/channels/{channel}/members/{member}/", CHANNEL_TEAM),
    row("GET /api/v1/channels/{channel}/mentionable/", CHANNEL),
    # Messages
    row("WS /ws/events/", CHANNEL),
    row("POST /mentions/", SIGNED_IN, text="@AXIT"),
    row("GET /messages/{message}/", CHANNEL),
    row("GET /channels/{channel}/pins/", CHANNEL),
    row("GET /channels/{channel}/history/?before=99", CHANNEL),
    row("GET /channels/{channel}/threads/{message}/", CHANNEL),
    row("GET /channels/{channel}/threads/{message}/history/?before=99", CHANNEL),
    row("GET /channels/{public}/threads/{message}/", refused(404, SIGNED_IN)),
    row("GET /api/v1/channels/{channel}/messages/", CHANNEL),
    row("POST /api/v1/channels/{channel}/messages/", CHANNEL, text="hello"),
    row("GET /api/v1/channels/{channel}/events/", CHANNEL),
    row("GET /api/v1/channels/{channel}/pins/", CHANNEL),
    row("POST /api/v1/channels/{channel}/read/", CHANNEL),
    row("GET /api/v1/channels/{channel}/messages/{message}/", CHANNEL),
    row("PATCH /api/v1/channels/{channel}/messages/{message}/", AUTHOR, text="edited"),
    row("DELETE /api/v1/channels/{channel}/messages/{message}/", AUTHOR),
    row("PUT /api/v1/channels/{channel}/messages/{message}/pin/", CHANNEL),
    row("DELETE /api/v1/channels/{channel}/messages/{message}/pin/", CHANNEL),
    row("PUT /api/v1/channels/{channel}/messages/{message}/reactions/👍/", CHANNEL),
    row("DELETE /api/v1/channels/{channel}/messages/{message}/reactions/👍/", CHANNEL),
    # Files
    row("POST /api/v1/channels/{channel}/attachments/", refused(415, CHANNEL)),
    row("GET /api/v1/channels/{channel}/attachments/{attachment}/", CHANNEL),
    row("GET /api/v1/channels/{channel}/attachments/{attachment}/preview/", CHANNEL),
    row("GET /api/v1/channels/{channel}/attachments/{unsent}/", OWNER_ALONE),
    row("DELETE /api/v1/channels/{channel}/attachments/{unsent}/", OWNER_ALONE),
    row("GET /api/v1/channels/{channel}/files/report.txt", CHANNEL),
    row("GET /channels/{channel}/at/c{checkpoint}/view/report.txt", CHANNEL),
    row("GET /channels/{channel}/at/c{checkpoint}/glance/report.txt", CHANNEL),
    row("GET /channels/{channel}/at/c{checkpoint}/download/report.txt", CHANNEL),
    row("GET /channels/{channel}/at/c{checkpoint}/zip/", CHANNEL),
    row("GET /channels/{channel}/at/c{checkpoint}/", refused(404, CHANNEL)),
    row("GET /channels/{channel}/at/c{checkpoint}/zip/none", refused(404, CHANNEL)),
    row("GET /channels/{channel}/at/now/picture/0/report.txt", refused(404, CHANNEL)),
    row("GET /channels/{public}/at/c{checkpoint}/download/report.txt", refused(404, SIGNED_IN)),
    row("GET /channels/{channel}/files/", CHANNEL),
    row("GET /channels/{channel}/folder-history/", CHANNEL),
    row("GET /channels/{channel}/links/", CHANNEL),
    row("GET /tickets/{ticket}/changes/", CHANNEL),
    row("GET /tickets/{ticket}/evidence/", CHANNEL),
    row("GET /revisions/{revision}/", CHANNEL),
    row("GET /changes/{change}/{change}/", CHANNEL),
    row("GET /api/v1/channels/{channel}/files/", CHANNEL),
    row("GET /api/v1/channels/{channel}/previews/report.txt", CHANNEL),
    row("GET /api/v1/channels/{channel}/zip/", CHANNEL),
    row("GET /api/v1/channels/{channel}/revisions/", CHANNEL),
    row("GET /api/v1/tickets/{ticket}/changes/", CHANNEL),
    row("GET /api/v1/tickets/{ticket}/evidence/", CHANNEL),
    row("GET /api/v1/tickets/{ticket}/shares/", CHANNEL),
    row("GET /api/v1/revisions/{revision}/changes/", CHANNEL),
    row("GET /api/v1/changes/{change}/{change}/", CHANNEL),
    row("GET /channels/{channel}/files/none/", refused(404, CHANNEL)),
    row("POST /channels/{channel}/upload-file/", CHANNEL_TEAM, path="new.txt"),
    row("POST /channels/{channel}/rename-file/?path=report.txt", CHANNEL_TEAM, name="moved.txt"),
    row("POST /channels/{channel}/delete-file/?path=report.txt", CHANNEL_TEAM),
    row("POST /tickets/{ticket}/undo/", CHANNEL_TEAM),
    row("POST /tickets/{ticket}/redo/", refused(400, CHANNEL_TEAM)),
    row("POST /revisions/{revision}/undo/", CHANNEL_TEAM),
    row("POST /results/{round}/share/", CHANNEL_TEAM, days=1),
    row("POST /shares/{share}/revoke/", CHANNEL_TEAM),
    row("POST /api/v1/tickets/{ticket}/shares/", CHANNEL_TEAM),
    row("DELETE /api/v1/shares/{share}/", CHANNEL_TEAM),
    row("GET /shared/wrong/", NOBODY),
    row("GET /shared/wrong/view/report.txt", NOBODY),
    row("GET /shared/wrong/glance/report.txt", NOBODY),
    row("GET /shared/wrong/download/report.txt", NOBODY),
    row("GET /shared/wrong/picture/0/report.txt", NOBODY),
    row("GET /shared/wrong/zip/", NOBODY),
    row("GET /shared/wrong/zip/none", NOBODY),
    row("GET /pages/wrong/", NOBODY),
    row("GET /pages/wrong/report.txt", NOBODY),
    row("PUT /api/v1/channels/{channel}/files/new.txt", CHANNEL_TEAM),
    row("PATCH /api/v1/channels/{channel}/files/report.txt", CHANNEL_TEAM, path="moved.txt"),
    row("DELETE /api/v1/channels/{channel}/files/report.txt", CHANNEL_TEAM),
    row("GET /api/v1/edits/{edit}/", CHANNEL),
    row("POST /api/v1/tickets/{ticket}/undo/", CHANNEL_TEAM),
    row("POST /api/v1/tickets/{ticket}/redo/", refused(400, CHANNEL_TEAM)),
    row("POST /api/v1/revisions/{revision}/undo/", CHANNEL_TEAM),
    # Tickets
    row("GET /tasks/", SIGNED_IN),
    row("GET /needs-you/", SIGNED_IN),
    row("GET /needs-you/count/", SIGNED_IN),
    row("GET /tickets/{ticket}/log/", CHANNEL),
    row("GET /tickets/{ticket}/log/before/99/", CHANNEL),
    row("POST /tickets/{queued}/stop/", CHANNEL_TEAM),
    row("POST /tickets/{queued}/retry/", refused(400, CHANNEL_TEAM)),
    row("POST /tickets/{queued}/front/", CHANNEL_TEAM),
    row("POST /decisions/{decision}/answer/", CHANNEL_TEAM, choice="a"),
    row("POST /observations/{observation}/start/", CHANNEL_TEAM),
    row("POST /observations/{observation}/dismiss/", CHANNEL_TEAM),
    row("GET /api/v1/tickets/", SIGNED_IN),
    row("GET /api/v1/tickets/{ticket}/", CHANNEL),
    row("POST /api/v1/tickets/{queued}/stop/", CHANNEL_TEAM),
    row("POST /api/v1/tickets/{queued}/retry/", refused(400, CHANNEL_TEAM)),
    row("POST /api/v1/tickets/{queued}/front/", CHANNEL_TEAM),
    row("GET /api/v1/decisions/", SIGNED_IN),
    row("GET /api/v1/decisions/{decision}/", CHANNEL),
    row("POST /api/v1/decisions/{decision}/answer/", CHANNEL_TEAM, choice="a"),
    row("GET /api/v1/observations/", SIGNED_IN),
    row("GET /api/v1/observations/{observation}/", CHANNEL),
    row("POST /api/v1/observations/{observation}/start/", CHANNEL_TEAM),
    row("POST /api/v1/observations/{observation}/dismiss/", CHANNEL_TEAM),
    # Automations and workflows
    row("GET /automations/next-times/", SIGNED_IN),
    row("GET /channels/{channel}/automations/", CHANNEL),
    row("GET /channels/{channel}/automations/new/", CHANNEL),
    row("GET /channels/{channel}/automations/{automation}/", CHANNEL),
    row("GET /channels/{channel}/automations/{automation}/edit/", CHANNEL),
    row("POST /channels/{channel}/automations/{automation}/run/", CHANNEL_TEAM),
    row("POST /channels/{channel}/automations/{automation}/pause/", CHANNEL_TEAM),
    row("POST /channels/{channel}/automations/{automation}/resume/", CHANNEL_TEAM),
    row("POST /channels/{channel}/automations/{automation}/replace-secret/", CHANNEL_TEAM),
    row("POST /channels/{channel}/automations/{automation}/delete/", CHANNEL_TEAM),
    row("GET /channels/{channel}/workflows/new/", CHANNEL),
    row("GET /channels/{channel}/workflows/{workflow}/", CHANNEL),
    row("GET /channels/{channel}/workflows/{workflow}/edit/", CHANNEL),
    row("POST /channels/{channel}/workflows/{workflow}/delete/", CHANNEL_TEAM),
    row("GET /tickets/{ticket}/again/", CHANNEL),
    row("POST /hooks/automations/{automation}/", refused(400, PUBLIC)),
    row("GET /api/v1/tickets/{ticket}/again/", CHANNEL),
    row("GET /api/v1/automations/", SIGNED_IN),
    row("POST /api/v1/automations/", CHANNEL_TEAM, channel="{channel}", name="New", request="Do"),
    row("GET /api/v1/automations/{automation}/", CHANNEL),
    row("PATCH /api/v1/automations/{automation}/", CHANNEL_TEAM, name="New"),
    row("DELETE /api/v1/automations/{automation}/", CHANNEL_TEAM),
    row("POST /api/v1/automations/{automation}/run/", CHANNEL_TEAM),
    row("POST /api/v1/automations/{automation}/pause/", CHANNEL_TEAM),
    row("POST /api/v1/automations/{automation}/resume/", CHANNEL_TEAM),
    row("POST /api/v1/automations/{automation}/replace-secret/", CHANNEL_TEAM),
    row("GET /api/v1/workflows/", SIGNED_IN),
    row("GET /api/v1/workflows/built-in/", SIGNED_IN),
    row("POST /api/v1/workflows/", CHANNEL_TEAM, channel="{channel}", name="New", script="1"),
    row("POST /api/v1/workflows/start/", CHANNEL_TEAM, channel="{channel}", workflow="{workflow}", input="Go"),
    row("GET /api/v1/workflows/{workflow}/", CHANNEL),
    row("PATCH /api/v1/workflows/{workflow}/", CHANNEL_TEAM, name="New"),
    row("DELETE /api/v1/workflows/{workflow}/", CHANNEL_TEAM),
    # Insights
    row("GET /agent/insights/", ADMINS_UNSEEN),
    row("GET /agent/audit/", ADMINS_UNSEEN),
    row("GET /api/v1/insights/", ADMINS_UNSEEN),
    row("GET /api/v1/insights/csv/", ADMINS_UNSEEN),
    row("GET /api/v1/audit/", ADMINS_UNSEEN),
    row("GET /api/v1/audit/csv/", ADMINS_UNSEEN),
    # Outside writes and GitHub
    row("GET /api/v1/proposals/", SIGNED_IN),
    row("GET /api/v1/proposals/{proposal}/", CHANNEL),
    row("POST /api/v1/proposals/{proposal}/retry/", CHANNEL_TEAM),
    row("POST /proposals/{proposal}/retry/", CHANNEL_TEAM),
    row("POST /api/v1/fetches/{fetch}/take/", refused(400, CHANNEL_TEAM)),
    row("POST /fetches/{fetch}/take/", refused(400, CHANNEL_TEAM)),
    row("GET /channels/{channel}/github/", OWNER_ALONE),
    row("POST /channels/{channel}/github/secret/", OWNER_ALONE),
    row("POST /channels/{channel}/github/disconnect/", OWNER_ALONE),
    row("POST /channels/{channel}/github/webhook/", NOBODY),
    row("GET /channels/{channel}/outside-writes/", OWNER_ALONE),
    row("GET /channels/{channel}/webhooks/", OWNER_ALONE),
    row("POST /channels/{channel}/webhooks/{webhook}/remove/", OWNER_ALONE),
    row("GET /api/v1/channels/{channel}/github/", OWNER_ALONE),
    row("PUT /api/v1/channels/{channel}/github/", refused(400, OWNER_ALONE), name="a/b"),
    row("DELETE /api/v1/channels/{channel}/github/", OWNER_ALONE),
    row("POST /api/v1/channels/{channel}/github/secret/", OWNER_ALONE),
    row("GET /api/v1/channels/{channel}/outside-writes/", OWNER_ALONE),
    row("PATCH /api/v1/channels/{channel}/outside-writes/", OWNER_ALONE, staged=True),
    row("GET /api/v1/channels/{channel}/webhooks/", OWNER_ALONE),
    row("POST /api/v1/channels/{channel}/webhooks/", OWNER_ALONE, name="new", url="https://hook.invalid/"),
    row("DELETE /api/v1/channels/{channel}/webhooks/{webhook}/", OWNER_ALONE),
    # The agent's settings
    row("GET /engine/", ADMINS_UNSEEN),
    row("GET /agent/", ADMINS_UNSEEN),
    row("POST /agent/pause/", ADMINS, paused="true"),
    row("GET /channels/{channel}/agent/", CHANNEL),
    row("GET /api/v1/agent/", ADMINS_UNSEEN),
    row("PATCH /api/v1/agent/", ADMINS_UNSEEN, paused=True),
    row("GET /api/v1/channels/{channel}/agent/", CHANNEL),
    row("PATCH /api/v1/channels/{channel}/agent/", CHANNEL_TEAM, instructions="Be brief."),
]
