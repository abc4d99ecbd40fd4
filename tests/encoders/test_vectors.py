"""The four kinds of word vectors, from their files to a run folder and back."""

import concurrent.futures
import gzip
import json
import os
import subprocess
import sys
import zipfile

import huggingface_hub.constants
import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from qa_models.encoders import pretrained, vector_cache
from qa_models.encoders.vectors import PieceVectors, load_vectors, open_vectors
from qa_models.errors import InputError

PIECES = ["[UNK]", "play", "##ing", "oslo", "the", "a", "##a", "."]
RAW = np.random.default_rng(0).normal(1, 2, (len(PIECES), 6)).astype(np.float32)
GLOVE = "the 0.5 -1\nUS 1 2\nus 3 4\n. . . 5 6\nroute 66 7 8\n\u00a0 9 10\n"
AWKWARD = ["", " ", "\0\x01", "\ud800", "a" * 100_000, "😀", "[PAD]", "Playing", "US"]


def write_model(folder, table=RAW, pieces=PIECES):
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.enable_padding(length=16)
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    return str(folder)


@pytest.fixture(scope="module")
def from_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"

    def from_text(text, width=None):
        path.write_bytes(text.encode())
        return open_vectors(str(path), width)

    return from_text


@pytest.fixture(params=["pieces", "projected", "text", "random"])
def vectors(request, tmp_path, from_text):
    if request.param == "text":
        return from_text(GLOVE)
    name = "random" if request.param == "random" else write_model(tmp_path / "model")
    return open_vectors(name, 3 if request.param == "projected" else None)


def unit_rows():
    centred = RAW - RAW.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def test_a_word_is_the_mean_of_its_centred_and_normalised_pieces(tmp_path):
    table = unit_rows() * np.sqrt(6)
    embedded = open_vectors(write_model(tmp_path), None).embed(["Oslo", "playing"])
    np.testing.assert_allclose(embedded, [table[3], (table[1] + table[2]) / 2], atol=2e-3)


def test_every_finite_float16_is_widened_exactly(tmp_path):
    numbers = np.arange(2**16, dtype=np.uint16).view(np.float16)
    table = numbers[np.isfinite(numbers)].reshape(len(PIECES), -1)
    vectors = PieceVectors(open_vectors(write_model(tmp_path), None).tokenizer, table, "")
    assert vectors.rows(np.arange(len(table))).tobytes() == table.astype(np.float32).tobytes()


@pytest.mark.parametrize("form", ["uncased", "cased", "added token"])
def test_a_words_pieces_are_the_tokenizers(form, tmp_path):
    opened = open_vectors(write_model(tmp_path), None)
    tokenizer, words = opened.tokenizer, ["Playing", "OSLO", "aaa", "a.", "thé", "b2", "a" * 101]
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=form != "cased")
    tokenizer.add_tokens(["aaa"] if form == "added token" else [])
    expected = [tokenizer.encode(word).ids for word in words]
    assert PieceVectors(tokenizer, opened.table, "").pieces(words) == expected


def test_a_smaller_width_keeps_the_principal_components_with_fixed_signs(tmp_path):
    axes = np.linalg.svd(unit_rows()).Vh[:2]
    table = unit_rows() @ np.array([axis * np.sign(max(axis, key=abs)) for axis in axes]).T
    embedded = open_vectors(write_model(tmp_path), 2).embed(["oslo", "the"])
    np.testing.assert_allclose(embedded, table[3:5] / np.sqrt(np.mean(table**2)), atol=2e-3)


def test_the_fingerprint_covers_table_and_vocabulary_but_not_the_folder(tmp_path):
    names = [
        write_model(tmp_path / "first"),
        write_model(tmp_path / "copy"),
        write_model(tmp_path / "table", table=RAW + np.eye(8, 6, dtype=np.float32)),
        write_model(tmp_path / "vocabulary", pieces=PIECES[::-1]),
    ]
    first, *others = (open_vectors(name, None).fingerprint for name in names)
    assert [other == first for other in others] == [True, False, False]


def test_another_width_is_an_error_with_both_widths(tmp_path, from_text):
    with pytest.raises(InputError, match="have width 6, but the model takes 100"):
        open_vectors(write_model(tmp_path), 100)
    with pytest.raises(InputError, match="have width 2, but the model takes 1"):
        from_text(GLOVE, width=1)


def test_an_encoder_that_lacks_a_tensor_is_named(tmp_path):
    sizes = "num_hidden_layers num_attention_heads intermediate_size max_position_embeddings"
    config = {"model_type": "bert", "hidden_act": "gelu"} | dict.fromkeys(sizes.split(), 1)
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=r"it has no embeddings\.position_embeddings\.weight"):
        pretrained.read_encoder(write_model(tmp_path))


def test_a_damaged_model_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="no table for its tokenizer's 8 pieces"):
        open_vectors(write_model(tmp_path, table=RAW[:5]), None)
    os.truncate(tmp_path / "model.safetensors", 20)
    with pytest.raises(InputError, match=r"Cannot read .*model\.safetensors"):
        open_vectors(str(tmp_path), None)
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        open_vectors(str(tmp_path), None)


def test_a_cached_model_opens_with_no_network_call(tmp_path, monkeypatch):
    repository = tmp_path / "models--someone--tiny"
    folder = write_model(repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert open_vectors("someone/tiny", None).fingerprint == open_vectors(folder, None).fingerprint


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The cache's folder for tables, which takes even a tiny one."""
    monkeypatch.setattr(vector_cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(vector_cache, "_LEAST_BYTES", 0)
    return tmp_path / "cache" / "vectors"


def opened(name, width=None):
    vectors = open_vectors(name, width)
    return vectors.fingerprint, vectors.embed([*PIECES, "playing"]).tolist()


def test_a_models_table_is_standardised_once_for_each_width(tmp_path, cache, monkeypatch):
    model = write_model(tmp_path)
    first = opened(model), opened(model, 2)
    monkeypatch.setattr("qa_models.encoders.vectors.read_piece_table", None)
    assert (opened(model), opened(model, 2)) == first


@pytest.mark.parametrize("suffix", ["npy", "txt"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-12] + bytes(12), lambda data: data[:9], lambda data: b"g" + data[1:]],
)
def test_a_damaged_cache_changes_nothing(tmp_path, cache, suffix, damage):
    expected = opened(model := write_model(tmp_path))
    (path,) = cache.glob(f"*.{suffix}")
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert (opened(model), path.read_bytes()) == (expected, whole)


def test_a_changed_model_is_not_taken_from_the_cache(tmp_path, cache):
    before = opened(write_model(tmp_path))
    after = opened(write_model(tmp_path, table=-RAW))
    assert before != after == opened(write_model(tmp_path / "copy", table=-RAW))


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, cache):
    cache.parent.write_text("a file, where the folder should be")
    assert opened(write_model(tmp_path)) == opened(str(tmp_path))


def test_opening_vectors_imports_no_slow_library(tmp_path):
    script = """
import sys
from qa_models.encoders.vectors import open_vectors
open_vectors(sys.argv[1], None)
slow = {"tensorflow", "tensorflow_datasets", "requests", "httpx", "openpyxl", "pyarrow"}
sys.exit(" ".join(slow & set(sys.modules)) or None)
"""
    subprocess.run([sys.executable, "-c", script, write_model(tmp_path)], check=True)


def test_packed_vectors_are_read_and_a_zip_of_several_is_chosen_from_by_width(tmp_path, from_text):
    (tmp_path / "f.vec.gz").write_bytes(gzip.compress(f"6 2\n{GLOVE}".encode()))
    with zipfile.ZipFile(tmp_path / "f.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"README.txt": "Hello", "2d.txt": GLOVE, "3d.txt": "a 1 2 3"}.items():
            archive.writestr(name, text)
    for name, width in (("f.vec.gz", None), ("f.zip", 2)):
        assert open_vectors(str(tmp_path / name), width).fingerprint == from_text(GLOVE).fingerprint
    with pytest.raises(InputError, match=r"2d.txt \(width 2\), 3d.txt \(width 3\).*--vector_size"):
        open_vectors(str(tmp_path / "f.zip"), None)


@pytest.mark.parametrize("name", ["glove/absent.txt", "absent.zip", "absent.vec.gz"])
def test_a_missing_file_is_not_looked_for_on_the_hub(name):
    with pytest.raises(InputError, match=f"Cannot read {name}: No such file"):
        open_vectors(name, None)


@pytest.mark.parametrize(
    "text",
    [
        GLOVE,
        "6 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff\n" + GLOVE.replace("\n", "\r\n\r\n"),
        GLOVE.replace(" ", "\t"),
    ],
    ids=["glove", "word2vec", "windows", "tabs"],
)
def test_text_vectors_go_by_exact_case_then_lower_case_then_zeros(from_text, text):
    embedded = from_text(text, 2).embed(["The", "US", "Us", ". . .", "route 66", "\u00a0", "new"])
    assert embedded.tolist() == [[0.5, -1], [1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [0, 0]]
    assert from_text(text).fingerprint == from_text(GLOVE).fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no word vectors"),
        ("just some words\n", "holds no word vectors"),
        (GLOVE + "short 1\n", "line 7: expected a word and 2 numbers"),
        (GLOVE + "long 0.1 0.2 0.3\n", "line 7: expected a word and 2 numbers"),
        (GLOVE + "odd nan 1\n", "line 7"),
        (GLOVE + "huge 1e99 1\n", "line 7"),
        ("9 2\n" + GLOVE, 'has 6 words, but its first line says 9.*change that line to "6 2"'),
    ],
)
def test_malformed_text_vectors_are_named(from_text, text, message):
    with pytest.raises(InputError, match=message):
        from_text(text)


@given(
    st.dictionaries(
        st.lists(st.text("abé,.\u00a0", min_size=1, max_size=3), min_size=1, max_size=2).map(
            " ".join
        ),
        st.lists(
            st.floats(width=16, allow_nan=False, allow_infinity=False), min_size=3, max_size=3
        ),
        min_size=1,
        max_size=4,
    )
)
def test_text_vectors_are_read_back_as_written(from_text, table):
    text = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in table.items())
    assert from_text(text).embed(list(table)).tolist() == list(table.values())


def test_random_vectors_never_change():
    # SHAKE128 of no bytes begins 7f 9c 2b a4 (FIPS 202's test vector).
    expected = np.array([0x9C7F - 2**16, 0xA42B - 2**16]) / 2**15 * np.sqrt(3)
    np.testing.assert_allclose(open_vectors("random", 2).embed([""])[0], expected, rtol=1e-6)


def test_random_vectors_ignore_case_and_have_unit_variance():
    embedded = open_vectors("random", None).embed(["Oslo", "OSLO", *map(str, range(500))])
    assert embedded.shape == (502, 64)
    assert (embedded[0] == embedded[1]).all()
    assert embedded.var() == pytest.approx(1, abs=0.03)


def test_any_string_has_a_finite_vector(vectors):
    embedded = vectors.embed(AWKWARD)
    assert (embedded.shape, embedded.dtype) == ((len(AWKWARD), vectors.width), np.float32)
    assert np.isfinite(embedded).all()
    assert vectors.embed([]).shape == (0, vectors.width)


def test_threads_and_callers_that_write_to_the_result_change_nothing(vectors):
    expected = vectors.embed(AWKWARD).copy()
    vectors.embed(AWKWARD)[:] = 99
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert all((got == expected).all() for got in pool.map(vectors.embed, [AWKWARD] * 16))


def test_saved_vectors_give_identical_values(vectors, tmp_path):
    vectors.save(tmp_path)
    loaded = load_vectors(tmp_path)
    assert (loaded.width, loaded.fingerprint) == (vectors.width, vectors.fingerprint)
    np.testing.assert_array_equal(loaded.embed(AWKWARD), vectors.embed(AWKWARD))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: os.truncate(path, 130),
        lambda path: np.save(path, np.array([{}], object)),
        lambda path: np.save(path, np.zeros((2, 2), np.float16)),
    ],
    ids=["missing", "cut off", "a pickle", "too few rows"],
)
def test_a_damaged_table_in_a_run_folder_is_refused(from_text, tmp_path, damage):
    from_text(GLOVE).save(tmp_path)
    damage(tmp_path / "vectors.npy")
    with pytest.raises(InputError, match="half-written or damaged"):
        load_vectors(tmp_path)
