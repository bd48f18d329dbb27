"""Django finds an app's models here; each lives beside the code that owns it."""

# ruff: noqa: F401
import tickets.automation.models
import tickets.decisions.models
import tickets.edits.models
import tickets.folders.models
import tickets.gateway.models
import tickets.github.models
import tickets.intake.models
import tickets.judges.models
import tickets.leases.models
import tickets.lifecycle.models
import tickets.planning.models
import tickets.policy.models
import tickets.proposals.models
import tickets.runs.models
import tickets.sharing.models
