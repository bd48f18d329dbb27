from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control

from channels_app.accounts.access import access_user
from channels_app.accounts.actions import update_profile
from channels_app.accounts.time_zone_select import TimeZoneSelect
from channels_app.forms import ActionForm
from channels_app.push import actions
from channels_app.push.models import Notification


class PreferencesForm(ActionForm):
    kinds = forms.MultipleChoiceField(
        label=_("Tell me when"),
        help_text=_("Never while you are looking at that channel, and never about progress."),
        choices=Notification.Kind.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    show_text = forms.BooleanField(label=_("Show the message’s text"), required=False)
    quiet = forms.BooleanField(
        label=_("Quiet hours"),
        help_text=_("What is still unread when they end is sent then."),
        required=False,
    )
    quiet_from = forms.TimeField(label=_("From"), widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    quiet_until = forms.TimeField(
        label=_("Until"), widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    time_zone = forms.CharField(label=_("Time zone"), widget=TimeZoneSelect, required=False)


@login_required
def notifications(request: HttpRequest) -> HttpResponse:
    user = access_user(request)
    initial = {**vars(actions.preferences_of(user)), "time_zone": user.time_zone}
    form = PreferencesForm(request.POST or None, initial=initial)
    if form.is_valid():
        with form.showing_refusal(), transaction.atomic():
            update_profile(user, time_zone=form.cleaned_data.pop("time_zone"))
            actions.set_preferences(user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("notifications")
    context = {"form": form, "devices": user.devices.order_by("id")}
    return render(request, "push/settings.html", context)


def manifest(request: HttpRequest) -> HttpResponse:
    icons = [("192", 192, "any"), ("512", 512, "any"), ("maskable", 512, "maskable")]
    app = {
        "id": "/",
        "name": "AXIT",
        "short_name": "AXIT",
        "start_url": "/",
        "scope": "/",
        "display": "standalone",
        "background_color": "#1d1b35",
        "theme_color": "#1d1b35",
        "icons": [
            {
                "src": static(f"icons/{name}.png"),
                "sizes": f"{size}x{size}",
                "type": "image/png",
                "purpose": purpose,
            }
            for name, size, purpose in icons
        ],
    }
    return JsonResponse(app, content_type="application/manifest+json")


@cache_control(no_cache=True)
def service_worker(request: HttpRequest) -> HttpResponse:
    """Not a static file, since a worker rules only the addresses below its own."""
    return render(request, "push/service-worker.js", content_type="text/javascript")
