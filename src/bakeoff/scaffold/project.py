"""Writes a project: params.yaml and, for a new one, dvc.yaml, git and DVC."""

import io
import logging
import subprocess
from pathlib import Path

from dvc.repo import Repo
from ruamel.yaml import YAML

from bakeoff.components.errors import UserError
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.sources.writer import write_text
from bakeoff.scaffold.entries import TEMPLATES, Entries

IGNORED = ["/.bakeoff/", "/data/bakeoff/", "/mlflow.db", "/mlruns/", "/dvc_plots/", "__pycache__/"]
PREFACE = """\
# What to learn from, and which models compete. `bakeoff run` redoes only what a change touches.
# A model takes settings beside its kind, such as `epochs: 10` or `seeds: [0, 1, 2]`.
"""


def write_entries(folder: Path, entries: Entries) -> str:
    """Start a project with them, or add them to the one that is there. Return them as YAML."""
    project = Project(folder.resolve())
    if is_project(folder):
        read_params(project)
        params = _yaml().load(project.params_file)
        for section, added in entries.items():
            for name in added.keys() & params[section].keys():
                raise UserError(f"'{name}' is already in params.yaml. Choose another with --name.")
            params[section].update(added)
        write_text(_as_yaml(params), project.params_file)
    else:
        _create(project, PREFACE + _as_yaml(entries))
    return _as_yaml(entries)


def is_project(folder: Path) -> bool:
    pipeline = folder / "dvc.yaml"
    return (
        (folder / "params.yaml").is_file()
        and pipeline.is_file()
        and b"bakeoff stage" in pipeline.read_bytes()
    )


def _yaml() -> YAML:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 1000, True
    return yaml


def _as_yaml(params: object) -> str:
    text = io.StringIO()
    _yaml().dump(params, text)
    return text.getvalue()


def _create(project: Project, params: str) -> None:
    """Never overwrites: a folder that has any of these files is refused."""
    pipeline = project.root / "dvc.yaml"
    for taken in project.params_file, pipeline, project.generated:
        if taken.exists():
            raise UserError(f"{taken} already exists, and init overwrites nothing")
    try:
        project.root.mkdir(parents=True, exist_ok=True)
        subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise UserError(f"cannot make a git repository in {project.root}: {error}") from None
    if not (project.root / ".dvc").exists():
        logging.getLogger("dvc").setLevel(logging.WARNING)
        with Repo.init(str(project.root)) as repo, repo.config.edit() as config:
            config["core"].update(analytics=False, check_update=False)
    with (project.root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n".join(["", *IGNORED, ""] if ignored.tell() else [*IGNORED, ""]))
    pipeline.write_bytes((TEMPLATES / "pipeline.yaml").read_bytes())
    project.params_file.write_text(params, encoding="utf-8")
