"""Starts and stops the Prefect server, the deployments and the MLflow UI, all on loopback."""

import os
import re
import socket
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project
from bakeoff.flows.connection import announced, chosen_api, configure
from bakeoff.flows.processes import Service, started

HOST = "127.0.0.1"
READY = "The deployments are served."


def deployment_name(project: Project) -> str:
    """Named after the folder, so that projects can share a server."""
    return re.sub(r"[^\w-]+", "-", project.root.name, flags=re.ASCII).strip("-") or "project"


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
    from bakeoff.components.tracking.store import Store  # imports MLflow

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
            services.append(stack.enter_context(started(project, name, module, environment)))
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
        runner.wait_until(lambda: READY.encode() in runner.log.read_bytes())
        yield Running(
            prefect_url=api_url.removesuffix("/api"),
            mlflow_url=mlflow_url,
            deployment=deployment_name(project),
            needs_api_url=None if found_alone else api_url,
            services=services,
        )


@contextmanager
def some_prefect_server(project: Project) -> Iterator[None]:
    """The chosen server, or else one of our own for this block. Import Prefect only inside it.

    Prefect's own temporary server dies of the same Ctrl-C as the run, which then waits on it.
    """
    configure(project)
    if chosen_api(project):
        yield
        return
    with socket.create_server((HOST, 0)) as listener:
        port = str(listener.getsockname()[1])
    os.environ["PREFECT_API_URL"] = api_url = f"http://{HOST}:{port}/api"
    command = ("prefect", "server", "start", "--no-ui", "--host", HOST, "--port", port)
    with started(project, "prefect-run", command, dict(os.environ)) as server:
        from prefect.events.worker import EventsWorker  # while the server starts
        from prefect.logging.handlers import APILogWorker

        server.wait_until(lambda: _answers(f"{api_url}/health"))
        try:
            yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()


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
