"""`axit ROLE…`, in a world where one DNS name stands for both web servers."""

import os
import socket
import uuid

from axit.cli import main

INSIDE_NAME = "inside.test"
INSIDE_HOSTS = {"web-1": "127.0.0.2", "web-2": "127.0.0.3"}


def answer_for_inside_name():
    look_up = socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        hosts = INSIDE_HOSTS.values() if host == INSIDE_NAME else [host]
        return [found for each in hosts for found in look_up(each, *arguments, **options)]

    socket.getaddrinfo = getaddrinfo


def take_out_lease_and_lock():
    """Every ticket is told that it holds the lease, and every run locks a file of its own."""
    from axit.cli.starting import start_django

    start_django()
    from django.db import connection

    from tickets.folders.places import Places
    from tickets.leases import rules
    from tickets.lifecycle import waiting

    def own_lock(places):
        (lock := places.home / f"{uuid.uuid4()}.lock").touch()
        return lock

    show_place = waiting._show_place
    waiting._show_place = lambda ticket, _, front: show_place(ticket, ticket.claim.id, front)
    rules._pass_on = lambda channel_id: None
    rules.admit_writer = lambda claim: 0
    Places.lock = property(own_lock)
    with connection.cursor() as cursor:
        cursor.execute("DROP INDEX IF EXISTS one_writer_a_channel")


if __name__ == "__main__":
    answer_for_inside_name()
    if os.environ.get("WITHOUT_LEASE_AND_LOCK"):
        take_out_lease_and_lock()
    main()
