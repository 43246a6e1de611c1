"""A server without pages, for test_crashes.py to kill. It prints every view that it could show.

Each line of its input is a list of commands, in JSON.
"""

import hashlib
import json
import os
import sys
from threading import Thread

from askac_core.service import commands
from askac_core.service.workbench import Workbench
from askac_core.session.parts import pack, snapshot_parts


def show(view, **more):
    state = view.snapshot and hashlib.sha256(pack(snapshot_parts(view.snapshot))).hexdigest()
    line = json.dumps({"step": view.moment.step, "state": state, **more})
    os.write(1, f"{line}\n".encode())


def watch():
    view = workbench.view(session)
    while True:
        view = workbench.wait(session, view.version, 1)
        if view.playing:
            show(view)


if __name__ == "__main__":
    folder, session = sys.argv[1:]
    workbench = Workbench(folder)
    Thread(target=watch, daemon=True).start()
    for line in sys.stdin:
        for name, *arguments in json.loads(line):
            workbench.send(session, getattr(commands, name)(*arguments))
        view = workbench.carried_out(session, 300)
        show(view, status=view.status)
