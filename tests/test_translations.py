from scripts.translations import PACKAGES, faults


def test_every_sentence_has_one_french_translation():
    assert list(faults(PACKAGES)) == []
