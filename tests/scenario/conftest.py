import shutil
import subprocess
from pathlib import Path

import pytest

from .shell import Shell


@pytest.fixture(scope="session")
def new_shell(tmp_path_factory):
    """Makes a shell in a new folder, which holds only the program `mock`."""
    mock = tmp_path_factory.mktemp("cc") / "mock"
    source = Path(__file__).with_name("mock.c")
    subprocess.run(["cc", "-Wall", "-Werror", "-o", mock, source], check=True)

    def make(name):
        folder = tmp_path_factory.mktemp(f"{name}-")
        shutil.copy(mock, folder)
        return Shell(folder)

    return make
