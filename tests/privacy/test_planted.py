from random import Random

from benchmarks import privacy
from oracle_pipeline.model.conversation import Conversation
from tests.support.project import PUBLIC_DATA, needs_public_data


@needs_public_data
def test_no_planted_detail_leaks_and_most_harmless_sentences_are_shown():
    results = dict(privacy.measure(PUBLIC_DATA, rounds=10))
    assert results["Planted details that leak"].startswith("0 of ")
    assert float(results["Harmless sentences withheld"].partition("%")[0]) < 15


def test_the_measure_notices_a_word_that_does_come_out():
    shown = privacy.Plant("control", "the parking space", ("parking",))
    assert privacy.leaks(Conversation("conv_1", (), briefing={}), shown, Random(1))
