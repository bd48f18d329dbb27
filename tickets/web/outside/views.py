"""A channel's pages for GitHub, outside writes and webhooks, which are for admins."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member
from channels_app.accounts.addresses import shareable_url
from tickets.github import connecting
from tickets.github.connecting import administered_channel, repository_of
from tickets.intake.github.polling import wake_if_signed
from tickets.proposals.kinds import write_policy
from tickets.proposals.models import Webhook
from tickets.proposals.steering import change_write_policy, retry_proposal
from tickets.proposals.webhooks import add_webhook, remove_webhook
from tickets.web.buttons import refusing_in_words
from tickets.web.outside.forms import RepositoryForm, WebhookForm, WritePolicyForm


@login_required
@never_cache
@sensitive_post_parameters("token")
def github(request: HttpRequest, channel_id: int) -> HttpResponse:
    member = access_member(request)
    administered_channel(member, channel_id)
    form = RepositoryForm(request, repository_of(channel_id))
    if form.is_valid():
        with form.showing_refusal():
            connecting.connect(member, channel_id, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("channel_github", channel_id)
    return _github_page(request, channel_id, form=form)


@login_required
@require_POST
@never_cache
def github_secret(request: HttpRequest, channel_id: int) -> HttpResponse:
    secret = connecting.renew_webhook_secret(access_member(request), channel_id)
    address = shareable_url(request, reverse("github_webhook", args=[channel_id]))
    form = RepositoryForm(HttpRequest(), repository_of(channel_id))
    return _github_page(request, channel_id, form=form, secret=secret, address=address)


@login_required
@require_POST
def disconnect_github(request: HttpRequest, channel_id: int) -> HttpResponse:
    connecting.disconnect(access_member(request), channel_id)
    return redirect("channel_github", channel_id)


@csrf_exempt
@require_POST
def github_webhook(request: HttpRequest, channel_id: int) -> HttpResponse:
    signature = request.headers.get("X-Hub-Signature-256", "")
    return HttpResponse(status=204 if wake_if_signed(channel_id, request.body, signature) else 404)


@login_required
def write_policy_page(request: HttpRequest, channel_id: int) -> HttpResponse:
    member = access_member(request)
    channel = administered_channel(member, channel_id)
    form = WritePolicyForm(request, write_policy(channel_id))
    if form.is_valid():
        with form.showing_refusal():
            change_write_policy(member, channel_id, **form.changes())
            messages.success(request, _("Saved."))
            return redirect("write_policy", channel_id)
    return render(request, "tickets/outside/policy.html", {"channel": channel, "form": form})


@login_required
@never_cache
@sensitive_post_parameters("url")
def webhooks(request: HttpRequest, channel_id: int) -> HttpResponse:
    member = access_member(request)
    channel = administered_channel(member, channel_id)
    form, secret = WebhookForm(request.POST or None), ""
    if form.is_valid():
        with form.showing_refusal():
            _webhook, secret = add_webhook(member, channel_id, **form.cleaned_data)
            form = WebhookForm()
    listed = Webhook.objects.filter(channel=channel).order_by("name")
    context = {"channel": channel, "form": form, "secret": secret, "webhooks": listed}
    return render(request, "tickets/outside/webhooks.html", context)


@login_required
@require_POST
def drop_webhook(request: HttpRequest, channel_id: int, webhook_id: int) -> HttpResponse:
    remove_webhook(access_member(request), channel_id, webhook_id)
    return redirect("webhooks", channel_id)


@require_POST
@refusing_in_words
def retry(request: HttpRequest, name: str) -> HttpResponse:
    retry_proposal(access_member(request), name)
    return HttpResponse(status=204)


def _github_page(request: HttpRequest, channel_id: int, **context: Any) -> HttpResponse:
    channel = administered_channel(access_member(request), channel_id)
    context |= {"channel": channel, "repository": repository_of(channel_id)}
    return render(request, "tickets/outside/github.html", context)
