"""Starts a server on loopback, and asks it things."""

import http.client
import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from bakeoff.flows.processes import stop


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect(port):
    return http.client.HTTPConnection("127.0.0.1", port)


@contextmanager
def server(*command):
    port = free_port()
    process = psutil.Popen(
        [*command, "--port", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        while process.poll() is None:
            with suppress(OSError):
                if ask(connect(port), "/health")[0] == 200:
                    break
            time.sleep(0.5)
        yield port
    finally:
        stop(process)


def ask(connection, path, body=None):
    headers = {"Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
    answer = connection.getresponse()
    return answer.status, answer.read()
