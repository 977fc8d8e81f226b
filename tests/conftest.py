import os
import sysconfig

from hypothesis import settings

import bakeoff  # noqa: F401  (switches telemetry off before any library is imported)

for name in "PREFECT_API_URL", "PREFECT_HOME", "MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI":
    os.environ.pop(name, None)  # tests never touch a server of the developer's
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
