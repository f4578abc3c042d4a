"""Marks that the tests of several workflows share."""

import pytest

keras_warnings = pytest.mark.filterwarnings("ignore::DeprecationWarning:(keras|tensorflow|google|csbdeep|stardist)")
