from django.urls import path
from rest_framework.routers import SimpleRouter

from tickets.intake.github.fetching import take_theirs
from tickets.web import buttons
from tickets.web.outside import api, views

_channel = "channels/<int:channel_id>/"

pages = [
    path(f"{_channel}github/", views.github, name="channel_github"),
    path(f"{_channel}github/secret/", views.github_secret, name="github_secret"),
    path(f"{_channel}github/disconnect/", views.disconnect_github, name="disconnect_github"),
    path(f"{_channel}github/webhook/", views.github_webhook, name="github_webhook"),
    path(f"{_channel}outside-writes/", views.write_policy_page, name="write_policy"),
    path(f"{_channel}webhooks/", views.webhooks, name="webhooks"),
    path(f"{_channel}webhooks/<int:webhook_id>/remove/", views.drop_webhook, name="drop_webhook"),
    path("proposals/<slug:name>/retry/", views.retry, name="retry_proposal"),
    path("fetches/<int:row_id>/take/", buttons.press, {"action": take_theirs}, name="take_theirs"),
]

_router = SimpleRouter()
_router.register("proposals", api.Proposals)

rest = [
    *_router.urls,
    path(f"{_channel}github/", api.ChannelGitHub.as_view()),
    path(f"{_channel}github/secret/", api.GitHubSecret.as_view()),
    path(f"{_channel}outside-writes/", api.ChannelWritePolicy.as_view()),
    path(f"{_channel}webhooks/", api.Webhooks.as_view()),
    path(f"{_channel}webhooks/<int:webhook_id>/", api.OneWebhook.as_view()),
    path("fetches/<int:card_id>/take/", api.TakeTheirs.as_view()),
]
