import numpy as np
import pytest

from models_core.encoder import MAX_TOKENS, Encoder, EncoderUnavailable


def test_a_paraphrase_is_nearer_than_another_subject(encoder):
    fares, prices, bread = encoder.encode(["Fares will rise.", "Tickets cost more.", "Bake bread."])
    assert fares @ prices > fares @ bread + 0.2


def test_a_vector_does_not_depend_on_the_other_texts(encoder):
    alone = encoder.encode(["Fares will rise."])
    assert np.array_equal(alone[0], encoder.encode(["word " * 99, "", "Fares will rise."])[2])


def test_a_long_text_is_cut(encoder):
    assert len(encoder.encode_one("word " * 50_000).token_ids) == MAX_TOKENS - 2


def test_a_damaged_file_in_a_folder_is_named(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"version": ')
    with pytest.raises(EncoderUnavailable, match=r"tokenizer\.json is damaged"):
        Encoder(str(tmp_path))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(EncoderUnavailable, match=r"has no tokenizer\.json"):
        Encoder(str(tmp_path))
