"""Card data for tests of how cards are drawn."""

STARTED, ENDED = "2026-03-02T09:00:00+00:00", "2026-03-02T09:01:12+00:00"


def ticket(**changes):
    return {
        "title": "Workshop site",
        "state": "running",
        "steps": [
            {"title": "Write the page", "state": "done", "started_at": STARTED, "ended_at": ENDED},
            {"title": "Check the links", "state": "todo", "started_at": None, "ended_at": None},
        ],
        "criteria": ["index.html exists"],
        "started_at": STARTED,
        "can_stop": True,
        "stop_url": "/stop/",
        "log_url": "/log/",
        **changes,
    }


def result(**changes):
    return {
        "title": "Workshop site",
        "state": "done",
        "report_html": "<p>The report</p>",
        "files": [{"path": "index.html", "change": "added", "size": 2048, "url": "/index.html"}],
        "verdict": None,
        "seconds": 72,
        "cost": "0.4213",
        "tokens": 12345,
        **changes,
    }
