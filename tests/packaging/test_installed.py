"""fitsheet installed away from the checkout."""

import shutil
import sys

import pytest
from helpers import pdf_pages, run, snapshot

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_clean_install_in_a_folder_with_a_space(route, source, install, example, tmp_path):
    home = tmp_path / "My Course"
    package = f"git+{source.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    fitsheet = install(home / ".venv", package)
    run(fitsheet, "init", ".", "--example", cwd=home)
    run(fitsheet, "build", "--strict", cwd=home)
    assert snapshot(home / "reports") == snapshot(example / "reports")
    run(fitsheet, "report", "data/trees.csv", "Volume ~ Girth", cwd=home)
    assert "is +5.07" in pdf_pages(home / "report/report.pdf")[0]


def test_the_conda_route_brings_its_own_pango(source, tmp_path):
    checkout = shutil.copytree(source, tmp_path / "checkout")
    prefix = tmp_path / "env"
    create = ("micromamba", "create", "--quiet", "--yes")
    run(*create, "--prefix", prefix, "--file", "environment.yml", cwd=checkout)
    inside = ("micromamba", "run", "--prefix", prefix)
    run(*inside, "fitsheet", "build", "--strict", "--only", "lecture", cwd=checkout)
    assert "7,819.326" in " ".join(pdf_pages(checkout / "reports/public/lecture.pdf"))
    assert f"{prefix}/lib/libpango-1" in run(
        *inside, "python", "-c", "import weasyprint; print(open('/proc/self/maps').read())"
    )
