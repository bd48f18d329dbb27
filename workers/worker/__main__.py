"""PID 1 of a sandbox: `python -m workers.worker ENGINE_BINARY`, with `Boot` in the environment."""

import gc
import json
import os
import sys

from workers import toolbox
from workers.engines.spawn import HOME
from workers.protocol import BOOT_VARIABLE, Boot
from workers.worker import init
from workers.worker.ignition import start_engine


def main() -> None:
    gc.disable()  # starting makes no garbage, and looking for it would delay the first request
    init.take_charge()
    binary = sys.argv[1]
    boot: Boot = json.loads(os.environ[BOOT_VARIABLE])
    child = start_engine(binary, boot)
    print("started", flush=True)  # a launcher waits for this line
    init.forbid_tracing()
    toolbox.lay_out(HOME)

    # These imports take about as long as the engine's start, so the two run side by side.
    import asyncio

    from workers.worker.run import carry_out

    gc.freeze()
    gc.enable()
    asyncio.run(carry_out(boot, binary, child))


main()
