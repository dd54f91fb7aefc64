import pytest

from tests.release import stored


@pytest.mark.parametrize("check", stored.CHECKS, ids=lambda check: check.__name__)
def test_what_a_release_stored_opens(folder, check):
    check()
