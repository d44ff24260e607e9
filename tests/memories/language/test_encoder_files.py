import pytest
from django.core.management import call_command

from memories.language import encoder, encoder_files


def test_a_copied_encoder_works_with_no_cache_and_no_network(tmp_path, monkeypatch, capsys):
    call_command("fetch_model", "--to", tmp_path / "copy")
    assert "MEMSTEWARD_ENCODER_DIR" in capsys.readouterr().out
    monkeypatch.setattr(encoder_files, "_cached", lambda: tmp_path / "nothing")
    monkeypatch.setenv("MEMSTEWARD_ENCODER_DIR", str(tmp_path / "copy"))
    ((_position, vector, _tokens),) = encoder.Encoder(encoder_files.prepare()).run(["Wohnt in Köln"])
    assert vector == pytest.approx(encoder.read(["Wohnt in Köln"])[0].vector, abs=1e-4)


def test_another_models_files_are_named_as_the_cause(tmp_path, monkeypatch, capsys):
    (tmp_path / encoder_files.PIECES).write_text("something else")
    monkeypatch.setattr(encoder_files, "_cached", lambda: tmp_path / "nothing")
    monkeypatch.setenv("MEMSTEWARD_ENCODER_DIR", str(tmp_path))
    call_command("fetch_model")
    assert "is damaged, or belongs to another model" in capsys.readouterr().err
