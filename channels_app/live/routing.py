from channels_app.live.socket import EventSocket

application = EventSocket.as_asgi()
