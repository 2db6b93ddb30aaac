"""Run a single-user Galaxy on loopback, with the bioclust tools."""

import contextlib
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import requests
import yaml
from bioblend.galaxy import GalaxyInstance

TOOLS = Path(__file__).resolve().parents[1]
ENVS = TOOLS.parent / ".envs" / "galaxy"
WORKFLOWS = sorted((TOOLS / "workflows").glob("*.gxwf.yml"))
_USER = "user@example.org"
_START_SECONDS = 600


@contextlib.contextmanager
def running(data: Path, port: int = 0) -> Iterator[GalaxyInstance]:
    """Start Galaxy with its state in ``data``, and yield its user's client. Port 0 takes any free one."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    key = secrets.token_hex(16)
    _configure(data, key)
    # Every job imports Galaxy afresh, which is several times slower without bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["PATH"] = f"{ENVS / 'server' / 'bin'}{os.pathsep}{environment['PATH']}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (data / "galaxy.log").open("w") as log:
        server = psutil.Popen(
            ["galaxy-web", "--config", data / "galaxy.yml", "--bind", address, "--single-user", _USER],
            cwd=data,
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        url = f"http://{address}"
        _await(server, url, data / "galaxy.log")
        users = GalaxyInstance(url, key).users
        user = next(each for each in users.get_users() if each["email"] == _USER)
        yield GalaxyInstance(url, users.get_or_create_user_apikey(user["id"]))
    finally:
        _stop(server)


def _configure(data: Path, key: str) -> None:
    data.mkdir(parents=True, exist_ok=True)
    data.chmod(0o700)
    secret = data / "id_secret"  # kept, since the IDs in links depend on it
    if not secret.exists():
        secret.write_text(secrets.token_hex(16))
    fills = {"DATA": data, "ENVS": ENVS, "TOOLS": TOOLS, "KEY": key, "SECRET": secret.read_text()}
    for template in (TOOLS / "server" / "config").iterdir():
        text = template.read_text()
        for name, value in fills.items():
            text = text.replace(f"@{name}@", str(value))
        (data / template.name.removesuffix(".in")).write_text(text)


def _await(server: psutil.Popen, url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(requests.RequestException):
            if requests.get(url, timeout=60).ok:  # The first page makes the user.
                return
        time.sleep(1)
    raise RuntimeError(f"Galaxy did not start. {log} ends:\n{log.read_text()[-4000:]}")


def _stop(server: psutil.Popen) -> None:
    """End the server and its jobs, which have process groups of their own."""
    processes = [server, *server.children(recursive=True)] if server.poll() is None else []
    for end in (signal.SIGTERM, signal.SIGKILL):
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(end)
        _, processes = psutil.wait_procs(processes, timeout=15)


def serve(port: int) -> None:
    """Serve until interrupted. Histories are kept for the next time."""
    data = ENVS / "data"
    print(f"Starting Galaxy. Its log is {data / 'galaxy.log'}", flush=True)
    with contextlib.suppress(KeyboardInterrupt), running(data, port) as galaxy:
        present = {workflow["name"] for workflow in galaxy.workflows.get_workflows()}
        for path in WORKFLOWS:
            workflow = yaml.safe_load(path.read_text())
            if workflow["label"] not in present:
                galaxy.workflows.import_workflow_dict(workflow)
        print(f"Galaxy is at {galaxy.base_url}. Ctrl-C stops it.", flush=True)
        signal.pause()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
