import html
import io
import re
import time

import numpy as np
import pytest
import tensorflow as tf
from matplotlib import image
from tensorboard import plugin_util
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

from qa_models.answer import Explanation
from qa_models.storage import runs
from qa_models.training import pictures
from qa_models.training.job import Evaluation
from qa_models.training.step import _timed_next
from tests.training import toy


@pytest.fixture(scope="module")
def events(finished):
    return EventAccumulator(str(finished / "tensorboard")).Reload()


def values(events, tag):
    return {event.step: tf.make_ndarray(event.tensor_proto) for event in events.Tensors(tag)}


def test_curves_follow_steps_and_scores_follow_epochs(events):
    for name in ("loss", "learning_rate", "gradient_norm", "examples_per_second"):
        assert list(values(events, f"training/{name}")) == list(range(1, 13))
    assert values(events, "training/learning_rate")[1] == pytest.approx(0.05)
    assert list(values(events, "validation/accuracy")) == [4, 8, 12]
    assert list(values(events, "with_saved_weights/test/accuracy")) == [12]


def test_the_share_of_time_spent_waiting_for_data_is_plotted_and_in_the_bar(tmp_path, capfd):
    def collate(indices, rng):
        time.sleep(0.02)
        return toy.collate(indices, rng)

    toy.train(tmp_path, {"collate": collate, "watched": []})
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    shares = values(events, "training/share_waiting_for_data").values()
    assert min(shares) >= 0 and 0 < max(shares) <= 1
    assert re.search(r"data wait \d+%", capfd.readouterr().err)


def test_the_curves_sort_before_the_single_points(events):
    scalars = sorted(events.PluginTagToContent("scalars"))
    lengths = [len(values(events, tag)) for tag in scalars]
    assert lengths == sorted(lengths, reverse=True)


def test_the_validation_loss_is_the_mean_over_its_examples(tmp_path):
    toy.train(tmp_path, steps=40, score_steps=40)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    network = runs.read_run(tmp_path).load_network(toy.ToyNetwork)
    added = 0.01 * np.mean(network.embed(toy.collate(range(toy.EXAMPLES)).targets) ** 2)
    expected = values(events, "validation/entropy")[40] + added
    assert values(events, "validation/loss")[40] == pytest.approx(expected, rel=1e-5)


def test_an_early_stop_is_explained_and_its_last_step_plotted(tmp_path):
    solved = {"score": lambda network, split: Evaluation({}, solved=True)}
    toy.train(tmp_path, solved, steps=1000, keep_best=True)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert list(values(events, "training/loss")) == [4]
    assert b"at step 4 of 1,000: validation is solved" in values(events, "stopped")[4].item()


@pytest.mark.parametrize("asked", [False, True])
def test_a_users_own_text_is_written_only_on_request(tmp_path, asked):
    row = {"Prediction": "confidential", "Right answer": "confidential"}
    results = Evaluation({}, samples=[row], explanations=[(toy.explanation(), row)])
    changes = {"score": lambda network, split: results, "private": True}
    toy.train(tmp_path, changes, steps=1, log_examples=asked)
    written = b"".join(path.read_bytes() for path in tmp_path.glob("tensorboard/*"))
    assert [text in written for text in (b"confidential", b"PNG", b"<pad>")] == [asked] * 3


def test_users_text_stays_text_in_the_table(events):
    page = plugin_util.markdown_to_safe_html(values(events, "predictions/test")[12].item())
    cells = re.findall(r"<td>([^<]*)</td>", page)
    assert list(map(html.unescape, cells)) == ["<b>1 | 2</b> *3*", "![x](y.png)", "a_b_ &amp;"]


def test_the_config_is_in_a_table_and_in_hparams(events):
    assert b"| epochs | 3 |" in values(events, "config")[0].item()
    content = events.PluginTagToContent("hparams")[metadata.SESSION_START_INFO_TAG]
    assert (
        metadata.parse_session_start_info_plugin_data(content).hparams["epochs"].number_value == 3
    )


def test_the_projector_has_one_label_for_each_vector(finished):
    folder = finished / "tensorboard"
    labels = (folder / "words.tsv").read_text().splitlines()
    assert labels == ["<pad>", "a", "'b c'", "|", "''", "e"]
    vectors = np.loadtxt(folder / "vectors.tsv")
    np.testing.assert_allclose(vectors.ravel(), toy.weights(finished)[:24], atol=1e-4)


def test_attention_is_drawn(events):
    *_, png = values(events, "attention/test/1")[12]
    pixels = image.imread(io.BytesIO(png))
    assert (
        np.isclose(pixels, (0.031, 0.188, 0.420), atol=0.01).all(axis=-1).mean() > 0.02
    )  # Full blue.


def test_a_long_story_gives_a_picture_of_bounded_size():
    attention = np.eye(2, 10_000, 7_000)
    story = Explanation(("Why", "?"), ("word " * 90,) * 10_000, (), ("hop 1", "hop 2"), attention)
    assert max(pictures.draw(story).shape) < 1300


def test_a_profile_is_written_on_request(tmp_path, finished):
    toy.train(tmp_path, profile=True)
    assert list(tmp_path.glob("tensorboard/plugins/profile/*/*.xplane.pb"))
    assert not (finished / "tensorboard/plugins").exists()
    np.testing.assert_array_equal(toy.weights(tmp_path), toy.weights(finished))


def test_hparams_opens_on_what_names_a_run(events):
    content = events.PluginTagToContent("hparams")[metadata.EXPERIMENT_TAG]
    columns = metadata.parse_experiment_plugin_data(content)
    assert {"preset", "task", "seed"} <= {one.name for one in columns.hparam_infos if one.differs}
    assert values(events, columns.metric_infos[0].name.tag)


def test_the_wait_is_read_before_the_network_can_begin():
    batches = iter(tf.data.Dataset.range(3))
    graph = tf.function(lambda: _timed_next(batches)[0] * 2).get_concrete_function().graph
    (product,) = (op for op in graph.get_operations() if op.type == "Mul")
    before = [product]
    for op in before:
        before += {*(one.op for one in op.inputs), *op.control_inputs} - {*before}
    assert sum(op.type == "Timestamp" for op in before) == 2
