from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from models_core.encoder import MAX_TOKENS, REVISIONS, Encoder, EncoderUnavailable


def test_a_paraphrase_is_nearer_than_another_subject(encoder):
    fares, prices, bread = encoder.encode(["Fares will rise.", "Tickets cost more.", "Bake bread."])
    assert fares @ prices > fares @ bread + 0.2


def test_a_vector_does_not_depend_on_the_other_texts(encoder):
    alone = encoder.encode(["Fares will rise."])
    assert np.array_equal(alone[0], encoder.encode(["word " * 99, "", "Fares will rise."])[2])


def test_a_long_text_is_cut(encoder):
    assert len(encoder.encode_one("word " * 50_000).token_ids) == MAX_TOKENS - 2


def test_a_damaged_file_in_a_folder_is_named(tmp_path):
    for name in ("tokenizer.json", "config.json", "model.safetensors"):
        (tmp_path / name).write_text('{"version": ')
    with pytest.raises(EncoderUnavailable, match=r"tokenizer\.json is damaged"):
        Encoder(str(tmp_path))


@pytest.mark.parametrize(
    ("files", "lacks"),
    [
        ([], "has no tokenizer.json and no weights"),
        (["tokenizer.json", "pytorch_model.bin"], r"has no weights \(model.safetensors or onnx/"),
        (["tokenizer.json", "model.safetensors"], "has no config.json"),
    ],
)
def test_all_that_a_folder_lacks_is_named(tmp_path, files, lacks):
    for name in files:
        (tmp_path / name).touch()
    with pytest.raises(EncoderUnavailable, match=lacks):
        Encoder(str(tmp_path))


def test_a_folder_that_is_not_there_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(EncoderUnavailable, match="does not exist"):
        Encoder(str(tmp_path / "absent"))


@pytest.mark.slow
def test_a_translation_is_nearer_than_another_subject(multilingual_encoder):
    texts = ["Fares will rise.", "Die Fahrkarten werden teurer.", "票价将上涨。", "Brot backen."]
    fares, *translations, bread = multilingual_encoder.encode(texts)
    assert all(fares @ each > fares @ bread + 0.4 for each in translations)


@pytest.mark.slow
def test_sentences_without_spaces_between_them_get_their_own_tokens(multilingual_encoder):
    text = "我不同意这个观点。电梯太贵了。一楼怎么办。好"
    encoded = multilingual_encoder.encode_one(text)
    spans, vectors = multilingual_encoder.passages(text, encoded, "zh")
    assert len(spans) == 4
    assert vectors[-1] == pytest.approx(encoded.token_vectors[-1], abs=1e-6)


@pytest.mark.slow
def test_a_folder_of_safetensors_loads_unless_truncated(multilingual_encoder, tmp_path):
    model = multilingual_encoder.name
    for name in ("tokenizer.json", "config.json", "model.safetensors"):
        cached = Path(try_to_load_from_cache(model, name, revision=REVISIONS[model]))
        (tmp_path / name).symlink_to(cached)
    ours, theirs = (e.encode(["Hallo"]) for e in (Encoder(str(tmp_path)), multilingual_encoder))
    assert np.array_equal(ours, theirs)

    (tmp_path / name).unlink()
    with cached.open("rb") as whole:
        (tmp_path / name).write_bytes(whole.read(100_000))
    with pytest.raises(EncoderUnavailable, match=r"model\.safetensors is damaged"):
        Encoder(str(tmp_path))
