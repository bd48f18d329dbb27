from django.urls import path

from channels_app.push import api, views

urlpatterns = [
    path("account/notifications/", views.notifications, name="notifications"),
    path("manifest.webmanifest", views.manifest, name="manifest"),
    path("service-worker.js", views.service_worker),
    path("api/v1/push/devices/", api.Devices.as_view()),
    path("api/v1/push/devices/<int:device_id>/", api.OneDevice.as_view()),
    path("api/v1/push/settings/", api.Settings.as_view()),
    path("api/v1/push/test/", api.Test.as_view()),
]
