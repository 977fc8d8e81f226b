"""Starts and stops the Prefect server, the deployments and the MLflow UI, all on loopback."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project
from bakeoff.components.tracking.store import Store
from bakeoff.flows.connection import announced

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 10


def deployment_name(project: Project) -> str:
    """Named after the folder, so that projects can share a server."""
    return re.sub(r"[^\w-]+", "-", project.root.name, flags=re.ASCII).strip("-") or "project"


@dataclass(frozen=True)
class Service:
    name: str
    process: psutil.Popen
    log: Path

    def check(self) -> None:
        if self.process.poll() is not None:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
            raise UserError(f"{self.name} has stopped. The end of {self.log}:\n{tail}")

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise UserError(f"{self.name} did not start in {START_SECONDS} s. See {self.log}.")
            time.sleep(0.2)


@dataclass(frozen=True)
class Running:
    prefect_url: str
    mlflow_url: str
    deployment: str
    needs_api_url: str | None  # what PREFECT_API_URL must be, if `prefect` cannot find it alone
    services: list[Service]

    def watch(self) -> None:
        """Return only by an interrupt, or by the error of a service that has stopped."""
        while True:
            for service in self.services:
                service.check()
            time.sleep(0.5)


@contextmanager
def running(project: Project, prefect_port: int, mlflow_port: int) -> Iterator[Running]:
    """A server that the environment already names is used, and none is started in its place."""
    store, shared_api = Store(project), os.environ.get("PREFECT_API_URL")
    api_url = shared_api or f"http://{HOST}:{prefect_port}/api"
    mlflow_is_shared = store.uri.startswith(("http", "databricks"))
    mlflow_url = store.uri if mlflow_is_shared else f"http://{HOST}:{mlflow_port}"
    environment = os.environ | {
        "PREFECT_API_URL": api_url,
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO",
        "PREFECT_RUNNER_POLL_FREQUENCY": "2",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # or it takes gigabytes
        "PYTHONUNBUFFERED": "1",
    }
    services: list[Service] = []
    with ExitStack() as stack:

        def start(name: str, *module: str) -> Service:
            services.append(stack.enter_context(_service(project, name, module, environment)))
            return services[-1]

        found_alone = stack.enter_context(announced(project, api_url))
        starting = {}
        if not shared_api:
            address = _free_address(prefect_port, "--prefect-port")
            starting[f"{api_url}/health"] = start("prefect", "prefect", "server", "start", *address)
        if not mlflow_is_shared:
            address = _free_address(mlflow_port, "--mlflow-port")
            store.client.search_experiments(max_results=1)  # creates the store, under its lock
            options = ["--workers", "1", "--backend-store-uri", store.uri, *address]
            starting[f"{mlflow_url}/health"] = start("mlflow", "mlflow", "server", *options)
        for url, service in starting.items():
            service.wait_until(lambda url=url: _answers(url))  # type: ignore[misc]
        runner = start("deployments", "bakeoff.flows.deployments")
        runner.wait_until(lambda: b"is being served" in runner.log.read_bytes())
        yield Running(
            prefect_url=api_url.removesuffix("/api"),
            mlflow_url=mlflow_url,
            deployment=f"pipeline/{deployment_name(project)}",
            needs_api_url=None if found_alone else api_url,
            services=services,
        )


def _free_address(port: int, option: str) -> list[str]:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise UserError(f"port {port}: {error.strerror}. Choose another with {option}.") from None
    return ["--host", HOST, "--port", str(port)]


def _answers(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(url, timeout=2):
        return True
    return False


@contextmanager
def _service(
    project: Project, name: str, module: tuple[str, ...], environment: dict[str, str]
) -> Iterator[Service]:
    log = project.local(f"{name}.log")
    with log.open("wb") as output:
        # In a session of its own, so that Ctrl-C reaches only us, and we stop them in order.
        process = psutil.Popen(
            [sys.executable, "-P", "-m", *module],
            cwd=project.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield Service(name, process, log)
    finally:
        _stop(process)


def _stop(process: psutil.Popen) -> None:
    family: list[psutil.Process] = []
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
    for end in psutil.Process.terminate, psutil.Process.kill:
        for member in family:
            with suppress(psutil.NoSuchProcess):
                end(member)
        _, family = psutil.wait_procs(family, STOP_SECONDS)
