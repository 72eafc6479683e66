import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import patternmine as pm

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def cases():
    return ROOT / "tests/cases"


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the public data in ../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def sample_file():
    return ROOT / "data/incidents.csv"


@pytest.fixture(scope="session")
def sample(sample_file):
    return pm.encode(sample_file)


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Run the real command in an empty folder, and check its exit code."""

    def cli(*arguments, code=0, stdin=None, **environment):
        command = [sys.executable, "-m", "patternmine", *map(str, arguments)]
        env = os.environ | {"COLUMNS": "80"} | environment
        done = subprocess.run(command, cwd=tmp_path, env=env, input=stdin, capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done

    return cli
