#!/bin/sh
# The image's `axit`. The runner starts as root only to learn which group owns Docker's socket,
# which differs from host to host. Everything in /data must belong to the one user.
if [ "$(id -u)" = 0 ]; then
  group=$(stat --format %g /var/run/docker.sock 2>/dev/null || id -g axit)
  HOME=/home/axit exec setpriv --reuid axit --regid axit --groups "$group" /opt/axit/bin/axit "$@"
fi
exec /opt/axit/bin/axit "$@"
