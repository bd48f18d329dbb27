"""Finds a test's own processes on the host, by text that only their command lines hold."""

import secrets

import psutil


def unique_sleep():
    return f"sleep 600.{secrets.randbelow(10**12)}"


def processes_with(text):
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if text in " ".join(process.info["cmdline"] or [])
    ]
