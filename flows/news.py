"""Tells people what a run came to: as Prefect artifacts, and through its notification blocks."""

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.blocks.core import Block

from bakeoff.components.params import Params
from bakeoff.components.report.leaderboard import leaderboard_table
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.champion import Challenger


def publish_leaderboard(params: Params, name: str) -> None:
    evaluation = Evaluation.read(params.dataset(name).outputs.evaluation)
    table = leaderboard_table(evaluation)[["model", "validation", "test", "fit_seconds"]]
    create_table_artifact(
        table.round(4).to_dict("records"),  # type: ignore[arg-type]
        key=_key("leaderboard", name),
        description=f"{name}: {evaluation.metric}. {evaluation.note or ''}",
    )


def publish_decision(params: Params, name: str, challenger: Challenger) -> None:
    decision = challenger.decision
    subject = f"{name}: version {challenger.version}, {challenger.model}, is {decision.verdict}"
    lines = [f"{decision.reason[:1].upper()}{decision.reason[1:]}.", *decision.drift]
    quoted = "\n".join(
        f"    {line}" for line in "\n".join(lines).splitlines()
    )  # users' headers are in it
    create_markdown_artifact(f"**{subject}**\n\n{quoted}", key=_key("gate", name))
    announce(params, subject, "\n".join(lines))


def announce(params: Params, subject: str, body: str) -> None:
    for slug in params.notify:
        try:
            Block.load(slug).notify(body, f"bakeoff, {subject}")  # type: ignore[union-attr]
        except Exception as error:  # the run's outcome stands, whoever hears of it
            get_run_logger().error("could not notify %s: %s", slug, type(error).__name__)


def _key(kind: str, dataset: str) -> str:
    return f"{kind}-{dataset.lower().replace('_', '-')}"
