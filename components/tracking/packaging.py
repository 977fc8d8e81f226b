"""Packs a saved model as an MLflow pyfunc, which loads with or without bakeoff installed."""

import os
import shutil
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import packages_distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import mlflow
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, DataType, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array

from bakeoff.components import imports
from bakeoff.components.params import Dataset
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tasks.saved import Manifest
from bakeoff.components.tasks.task import Interface
from bakeoff.components.tracking.champion import EVALUATION, TWIN

REQUIREMENTS = {
    "mlflow",
    "numpy",
    "pandas",
    "pyarrow",
    "pydantic",
    "safetensors",
    "scipy",
    "torch",
    "tqdm",
}
TYPES: dict[object, Any] = {
    bool: DataType.boolean,
    bytes: DataType.binary,
    str: DataType.string,
    int: DataType.long,
    float: DataType.double,
    list[str]: Array(DataType.string),
}


def log_pyfunc(name: str, dataset: Dataset, save_twin: Callable[[Path], None]) -> str:
    """Store the refitted model with what the gate will need of it, and return its MLflow id."""
    # Or a uv.lock that happens to be in the project is stored, and used to rebuild the environment.
    os.environ["MLFLOW_UV_AUTO_DETECT"] = "false"
    saved, sketch = dataset.outputs.refit, dataset.outputs.sketch
    interface = dataset.task.queries.INTERFACE
    if "route" in dataset.settings.verbs:  # MLflow would drop a misspelt constraint, unsaid
        interface = replace(interface, inputs={}, outputs={})
    warnings.filterwarnings("ignore", ".*An input example")  # it would be a sample of the data
    with TemporaryDirectory() as scratch:
        # The folders' names become those of the stored artifacts.
        model, library = Path(scratch, "model"), Path(scratch, "library")
        shutil.copytree(saved, model)
        unwanted = shutil.ignore_patterns(
            "__pycache__", "cli", "flows", "server", "scaffold", "templates"
        )
        shutil.copytree(imports.PACKAGE, library / "bakeoff", ignore=unwanted)
        save_twin(twin := Path(scratch, TWIN))
        evaluation = Evaluation.read(dataset.outputs.evaluation)
        # The showcase has samples of the data, which stay out of the registry.
        evaluation.model_copy(update={"showcase": {}}).write(record := Path(scratch, EVALUATION))
        info = mlflow.pyfunc.log_model(
            name=name,
            python_model=str(Path(__file__).with_name("pyfunc.py")),
            artifacts={path.stem: str(path) for path in (model, library, twin, record, sketch)},
            signature=_signature(interface),
            pip_requirements=_requirements(saved),
        )
    return str(info.model_id)


def _signature(interface: Interface) -> ModelSignature | Literal[False]:
    inputs = [ColSpec(TYPES[of], name, required=False) for name, of in interface.inputs.items()]
    outputs = [ColSpec(TYPES[of], name) for name, of in interface.outputs.items()]
    options = [_option(name, default) for name, default in interface.options.items()]
    if not (inputs or options):
        return False
    return ModelSignature(
        Schema(list(inputs)) if inputs else None,
        Schema(list(outputs)) if outputs else None,
        ParamSchema(options),
    )


def _option(name: str, default: Any) -> ParamSpec:
    if isinstance(default, list):
        return ParamSpec(name, DataType.string, default, shape=(-1,))
    return ParamSpec(name, TYPES[type(default)], default)


def _requirements(saved: Path) -> list[str]:
    """Ours, and what a user's own model imports. A build's label, such as `+cpu`, is left off."""
    manifests = map(Manifest.read, saved.glob("**/model.json"))
    names = REQUIREMENTS.union(*(manifest.requires for manifest in manifests))
    imported = {
        name.partition(".")[0]
        for own_code in saved.glob("**/code")
        for file in own_code.rglob("*.py")
        for name in imports.imported_by(file, own_code)
    }
    if imported := imported - {"bakeoff", *sys.stdlib_module_names}:
        distributions = packages_distributions()
        names.update(each for module in imported for each in distributions.get(module, []))
    return [f"{name}=={version(name).partition('+')[0]}" for name in sorted(names)]
