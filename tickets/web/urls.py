from django.urls import path
from rest_framework.routers import SimpleRouter

from tickets.steering.observations import dismiss_observed, start_observed
from tickets.steering.tickets import move_to_front, retry_ticket, stop_ticket
from tickets.web import boards, buttons, insights, log, settings
from tickets.web.api import insights as insights_api
from tickets.web.api import steering, tickets
from tickets.web.automation import urls as automation
from tickets.web.files import urls as files
from tickets.web.outside import urls as outside

_channel = "channels/<int:channel_id>/"
_BUTTONS = {
    "stop_ticket": ("tickets/<int:row_id>/stop/", stop_ticket),
    "retry_ticket": ("tickets/<int:row_id>/retry/", retry_ticket),
    "ticket_to_front": ("tickets/<int:row_id>/front/", move_to_front),
    "start_observed": ("observations/<int:row_id>/start/", start_observed),
    "dismiss_observed": ("observations/<int:row_id>/dismiss/", dismiss_observed),
}

pages = [
    *automation.pages,
    path("agent/insights/", insights.insights, name="insights"),
    path("agent/audit/", insights.audit_page, name="audit_log"),
    *outside.pages,
    *(
        path(route, buttons.press, {"action": action}, name=name)
        for name, (route, action) in _BUTTONS.items()
    ),
    path("decisions/<int:decision_id>/answer/", buttons.decide, name="answer_decision"),
    path("tickets/<int:ticket_id>/log/", log.log, name="ticket_log"),
    path("tickets/<int:ticket_id>/log/before/<int:before>/", log.log, name="ticket_log"),
    path("tasks/", boards.tasks, name="tasks"),
    path("needs-you/", boards.needs_you, name="needs_you"),
    path("needs-you/count/", boards.needs_you_count, name="needs_you_count"),
    path("engine/", settings.engine_settings, name="engine_settings"),
    path("agent/", settings.agent_settings, name="agent_settings"),
    path("agent/pause/", buttons.pause, name="pause_agents"),
    path(f"{_channel}agent/", settings.channel_agent, name="channel_agent"),
    *files.pages,
]

_router = SimpleRouter()
_router.register("tickets", tickets.Tickets)
_router.register("decisions", steering.Decisions)
_router.register("observations", steering.Observations)

rest = [
    *automation.rest,
    path("insights/", insights_api.Insights.as_view()),
    path("insights/csv/", insights_api.InsightsCsv.as_view(), name="insights_csv"),
    path("audit/", insights_api.AuditLog.as_view()),
    path("audit/csv/", insights_api.AuditLogCsv.as_view(), name="audit_csv"),
    *_router.urls,
    path("agent/", steering.AgentSettings.as_view()),
    path(f"{_channel}agent/", steering.ChannelAgent.as_view()),
    *files.rest,
    *outside.rest,
]
