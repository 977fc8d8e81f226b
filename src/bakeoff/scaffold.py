"""Makes a new project: params.yaml, dvc.yaml, git and DVC."""

import io
import re
import subprocess
from pathlib import Path

from dvc.repo import Repo
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.params import NAME, NAME_RULE
from bakeoff.components.project import Project
from bakeoff.components.tasks import find_task
from bakeoff.components.tasks.task import Inputs

TEMPLATES = Path(__file__).with_name("templates")
IGNORED = ["/.bakeoff/", "/data/bakeoff/", "/mlflow.db", "/mlruns/", "/dvc_plots/", "__pycache__/"]
PREFACE = """\
# What to learn from, and which models compete. `bakeoff run` redoes only what a change touches.
# A model takes settings beside its kind, such as `epochs: 10` or `seeds: [0, 1, 2]`.
"""


def example_params(example: str) -> str:
    """The example's part of the params.yaml that bakeoff's own repository runs."""
    params = YAML().load(TEMPLATES / "examples.yaml")
    if example not in params["datasets"]:
        raise UserError(unknown("example", example, params["datasets"]))
    datasets = {name: each for name, each in params["datasets"].items() if name.startswith(example)}
    models = {name: each for name, each in params["models"].items() if each["dataset"] in datasets}
    return _as_yaml(datasets, models)


def proposed_params(folder: Path, name: str | None, task: str, inputs: Inputs) -> str:
    root = folder.resolve()
    if name is None:
        name = re.sub(r"[^\w-]+", "-", root.name, flags=re.ASCII).strip("-_")
        name = name if NAME.fullmatch(name) else "data"
    if not NAME.fullmatch(name):
        raise UserError(f"'{name}' cannot be a name: {NAME_RULE}")

    def spell(path: Path) -> str:
        path = path.parent.resolve() / path.name  # a link such as latest.csv stays a link
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    proposal = find_task(task).proposal.propose(inputs, spell)
    models = {f"{name}-{kind}": CommentedMap(dataset=name, kind=kind) for kind in proposal.kinds}
    for model in models.values():
        model.fa.set_flow_style()
    return _as_yaml({name: {"task": task, **proposal.settings}}, models)


def _as_yaml(datasets: dict[str, object], models: dict[str, CommentedMap]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1000
    yaml.dump({"datasets": datasets, "models": models}, text)
    return PREFACE + text.getvalue()


def create_project(folder: Path, params: str) -> None:
    """Never overwrites: a folder that has any of these files is refused."""
    project = Project(folder.resolve())
    pipeline = project.root / "dvc.yaml"
    for taken in project.params_file, pipeline, project.generated:
        if taken.exists():
            raise UserError(f"{taken} already exists, and init overwrites nothing")
    try:
        project.root.mkdir(parents=True, exist_ok=True)
        subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise UserError(f"cannot make a git repository in {folder}: {error}") from None
    if not (project.root / ".dvc").exists():
        with Repo.init(str(project.root)) as repo, repo.config.edit() as config:
            config["core"].update(analytics=False, check_update=False)
    with (project.root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n".join(["", *IGNORED, ""] if ignored.tell() else [*IGNORED, ""]))
    pipeline.write_bytes((TEMPLATES / "pipeline.yaml").read_bytes())
    project.params_file.write_text(params, encoding="utf-8")
