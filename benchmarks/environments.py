"""Installs each peer from PyPI into an environment of its own, once."""

import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).parents[1] / ".bakeoff/peers"
PINS = {
    "recbole": ["recbole==1.2.1", "numpy<2", "pandas<3", "pyarrow<21", "setuptools<80"],
    "rectools": ["rectools[torch]==0.19.0", "pyarrow<21"],
    "implicit": ["implicit==0.7.3"],
    "hyperimpute": ["hyperimpute==0.1.17", "scikit-learn==1.5.2", "pandas==2.2.3"],
}


def python_of(name):
    if name == "bakeoff":
        return Path(sys.executable)
    folder = HOME / name
    if not (folder / "installed").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "-p", sys.executable, folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "-p", folder, *PINS[name]], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"
