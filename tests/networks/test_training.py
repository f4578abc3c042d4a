import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.errors import MorulaError
from tests.marks import keras_warnings

pytestmark = keras_warnings


@pytest.fixture
def training():
    from morula.networks import training

    return training


def network():
    import keras

    keras.utils.set_random_seed(0)
    layers = [keras.layers.Conv2D(8, 3, padding="same", activation="relu") for _ in range(2)]
    return keras.Sequential([keras.Input((8, 8, 1)), *layers, keras.layers.Conv2D(1, 1)])


def batches(step):
    images = np.random.default_rng(step).normal(size=(4, 8, 8, 1)).astype(np.float32)
    return images, np.abs(images)


def test_an_interrupted_run_resumes_to_the_weights_of_an_unbroken_one(training, tmp_path):
    schedule = training.Schedule(steps=150, learning_rate=0.02)
    unbroken, resumed = network(), network()
    training.fit(unbroken, "mse", batches, schedule, tmp_path / "a.npz")
    images, targets = batches(999)
    assert np.mean((unbroken.predict_on_batch(images) - targets) ** 2) < 0.05 * targets.var()

    def press_ctrl_c(task, done, total):
        if done == 70:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.fit(network(), "mse", batches, schedule, tmp_path / "b.npz", press_ctrl_c)
    asked = []
    run = training.fit(resumed, "mse", lambda step: asked.append(step) or batches(step), schedule, tmp_path / "b.npz")
    assert (asked[0], run.steps) == (70, 150)
    for ours, theirs in zip(resumed.get_weights(), unbroken.get_weights(), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-5)


def test_a_damaged_checkpoint_is_named(training, tmp_path):
    (tmp_path / "c.npz").write_bytes(b"PK\x03\x04 cut off")
    with pytest.raises(MorulaError, match=r"c\.npz is damaged"):
        training.fit(network(), "mse", batches, training.Schedule(5, 0.01), tmp_path / "c.npz")


def test_divergence_leaves_no_checkpoint(training, tmp_path):
    images, targets = batches(0)
    with pytest.raises(MorulaError, match="diverged"):
        training.fit(
            network(), "mse", lambda _: (images, targets * np.nan), training.Schedule(5, 0.01), tmp_path / "d.npz"
        )
    assert not list(tmp_path.iterdir())


def test_a_run_that_minutes_end_counts_the_steps_that_it_took(training, tmp_path):
    keras, told = training.keras, []
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    schedule, batch = training.Schedule(10**6, 0.01, minutes=0.002), (np.ones((1, 1)), np.ones((1, 1)))
    run = training.fit(model, "mse", lambda _: batch, schedule, tmp_path / "c.npz", lambda *each: told.append(each[1:]))
    assert [done for done, _ in told] == list(range(run.steps + 1))
    assert [done == total for done, total in told] == [False] * run.steps + [True]


@given(step=st.integers(0, 2000), seconds=st.floats(0, 1000))
def test_the_rate_reaches_zero_by_whichever_limit_comes_first(training, step, seconds):
    rate = training.Schedule(steps=1000, learning_rate=0.1, minutes=10).rate(step, seconds)
    assert 0 <= rate <= 0.1
    assert (rate == 0) == (step >= 1000 or seconds >= 600)
