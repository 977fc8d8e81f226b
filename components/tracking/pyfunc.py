"""The script that MLflow runs to load a registered model. A copy is stored with each version."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext


class Champion(PythonModel):
    _skip_type_hint_validation = True  # the stored signature says more than these hints

    def load_context(self, context: PythonModelContext) -> None:
        # Last on the path: the stored copy of bakeoff serves only where none is installed.
        sys.path.append(context.artifacts["library"])
        from bakeoff.components.tasks.saved import load_answers

        self.answers = load_answers(Path(context.artifacts["model"]))

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        from bakeoff.components.errors import UserError

        try:
            answer = self.answers.predict(pd.DataFrame(model_input), **(params or {}))
        except UserError as error:  # MLflow's server shows the message of no other kind
            raise MlflowException.invalid_parameter_value(str(error)) from error
        # It would also send NaN, which is not JSON.
        holed = answer.loc[:, answer.isna().any()]
        return answer.assign(
            **{
                str(name): cells.astype(object).where(cells.notna(), None)
                for name, cells in holed.items()
            }
        )


set_model(Champion())
