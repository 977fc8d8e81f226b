"""Serves the champions over HTTP."""

import os
import socket

import uvicorn

from bakeoff.components.errors import UserError
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.server.app import create_app
from bakeoff.server.guard import LOOPBACK

TOKEN = "BAKEOFF_TOKEN"


def run(project: Project, host: str, port: int) -> None:
    token = os.environ.get(TOKEN)
    if host not in LOOPBACK and not token:
        raise UserError(f"to listen on {host}, set {TOKEN}. Requests must then carry it.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(f"port {port}: {error.strerror}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = create_app(read_params(project), token)
    print(f"Serving on http://{host}:{port}; the schema is at /openapi.json", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
