from django.urls import path

from channels_app.api.reference import reference, schema

urlpatterns = [
    path("api/v1/schema/", schema, name="api_schema"),
    path("api/", reference, name="api_reference"),
]
