import pytest

from experiments.documents.fit import Reading, fit


def reading(score, lead, right):
    return Reading(score, (lead,), 0.0, right)


@pytest.mark.parametrize(("cost", "lost", "abstained"), [(5, 0, 50), (10, 10, 100)])
def test_auto_is_the_highest_threshold_within_its_cost(cost, lost, abstained):
    sure = [reading(0.9, -0.1, 1), reading(0.1, -3, 0)]
    unsure = [reading(0.3, -1, 1), reading(0.05, -3, 0)]
    absent = [[reading(0.1, -2, 0)], [reading(0.5, -1, 0)]]
    mix, scores = fit([sure] * 9 + [unsure], absent, [], "words", cost)
    assert mix.reader > 0 and mix.search[0] > 0
    assert scores == {"f1": 100, "auto_costs": lost, "auto_abstains": abstained}
