import numpy as np
import pytest

from memories.language import classifiers, encoder


def test_texts_that_are_read_together_read_as_each_does_alone():
    texts = [
        "My son is 14",
        "My son is 41",
        "Her PIN is 48",
        "Wohnt in Köln",
        "Sie hat Asthma",
        "猫が好きです",
    ]
    model, shipped = encoder.load(), classifiers.shipped("screening")
    assert max(len(group) for group, _vectors, _tokens in model.run_in_groups(texts)) > 1
    for text, together in zip(texts, encoder.read(texts), strict=True):
        ((_position, vector, tokens),) = model.run([text])
        assert together.vector == pytest.approx(vector, abs=1e-3)
        assert together.log_odds == pytest.approx(shipped.log_odds([text], tokens[np.newaxis])[0], abs=1e-2)
