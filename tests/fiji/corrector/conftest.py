from tests.correct.conftest import flawed  # noqa: F401
