from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from channels_app.api.reference import reference

urlpatterns = [
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="api_schema"),
    path("api/", reference, name="api_reference"),
]
