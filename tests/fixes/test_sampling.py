"""The optional model, on loopback."""

import json


def test_the_old_and_new_prompts_are_sampled_and_graded(fleet, model):
    fleet.propose("6b")
    assert (
        "fired on **3 of 3 replies** before the change and on **0 of 3 replies** after"
        in fleet.pull_texts()[0]
    )
    assert [seen[:2] for seen in model.seen] == [("/v1/chat/completions", "Bearer sk-model")] * 6
    sent = json.dumps(model.seen)
    assert "export const" not in sent and "Rivera" not in sent


def test_a_model_that_is_down_leaves_the_structural_check(fleet, model):
    model.status_for = lambda _: 503
    assert fleet.propose("6b").state == "proposed"
    assert "No model was run. Sampling was tried and failed" in fleet.pull_texts()[0]


def test_a_model_that_rejects_max_tokens_is_asked_without_it(fleet, model):
    model.status_for = lambda request: 400 if "max_tokens" in request else 200
    fleet.propose("6b")
    assert "fired on **3 of 3 replies** before" in fleet.pull_texts()[0]
