from tests.support.fix_fleet import TRIAGE, caller, says

SAYS = "Never describe who lives in a neighborhood."


def test_the_fix_adds_the_rules_own_sentence_and_its_eval_proves_it(fleet):
    rule = f"rules:\n  no-steering: {{says: {SAYS}, never_say: good for families}}\n"
    fleet.edit("oracle.yaml", "grader: builtin", f"{rule}grader: builtin")
    fleet.ingest({"id": "c1", "messages": [caller("What is it like?"), says("It is good for families.")]})
    fleet.explain()
    fleet.work()
    (branch,) = fleet.branches()
    assert SAYS in fleet.git("show", f"{branch}:{TRIAGE}")
    (text,) = fleet.pull_texts()
    assert "Triage breaks the team's rule no-steering" in text
    assert "On the base it **fails**" in text
    assert "On this branch it **passes**" in text
