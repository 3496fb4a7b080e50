import json
import zipfile
from pathlib import Path

from churn_engine.workspace.workspace import Workspace


def test_every_report_of_the_first_release_loads_with_its_own_figures(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("version_1.zip")).extractall(tmp_path)
    run = Workspace(next(tmp_path.rglob("CURRENT")).parent).run()
    assert "churn" in run.manifest.stages
    for name in run.manifest.stages:
        assert getattr(run.reports, name).as_json() == json.loads((run.folder / f"reports/{name}.json").read_bytes())
