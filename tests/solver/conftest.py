import pytest

from golfsim.solver import labels, solution


@pytest.fixture(autouse=True)
def solutions(tmp_path, monkeypatch):
    """An empty cache of solutions. The compiled kernels stay where they are."""
    monkeypatch.setattr(labels, "cache_root", lambda: tmp_path / "cache")
    monkeypatch.setattr(solution, "_latest", {})
    return tmp_path / "cache" / "solutions"
