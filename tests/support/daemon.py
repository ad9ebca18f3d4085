"""The real daemon and UI, as `oracle ui` starts them."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds, every=0.25):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(every)
    return found


@contextmanager
def oracle_ui(cwd, home, program=(sys.executable, "-P", "-m", "oracle_pipeline")):
    """Yields the UI's address. Its log is `ui.log` beside `home`."""
    port = free_port()
    command = [*program, "ui", "--port", str(port), "--home", str(home)]
    with home.with_name("ui.log").open("w") as log:
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log, start_new_session=True)
    try:
        wait_for(lambda: listening(port) or process.poll() is not None, 180)
        assert process.poll() is None, home.with_name("ui.log").read_text()
        yield f"http://127.0.0.1:{port}"
        process.terminate()
        process.wait(90)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
