import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import turnkit
from helpers import TINY_KLR, UBIQUITIN, build, recipe_on
from turnkit.evaluation.measures import measures
from turnkit_plugins.blosum import blosum_rows
from turnkit_plugins.classifiers import skops_files
from turnkit_plugins.classifiers.selection import relevance

TURN = turnkit.Task.question("turn")


@pytest.fixture(scope="module")
def samples(small):
    return [turnkit.Sample.of(chain, (blosum_rows(chain.sequence) / 10, 5)) for chain in small]


@pytest.mark.parametrize("library", ["intelex", "libsvm"])
def test_svm_decisions_are_libsvms(samples, monkeypatch, library):
    if library == "libsvm":
        monkeypatch.setitem(sys.modules, "sklearnex.svm", None)
    samples = samples[:20]
    svm = build("classifier", {"use": "svm", "gamma": 0.1, "weight": 2, "per_task": {"I": {"gamma": 0.3, "weight": 6}}})
    svm.fit(samples, [TURN, turnkit.Task.question("I")])
    new = np.random.default_rng(0).normal(0, 0.2, (600, 100)).astype(np.float32)
    for column, (name, gamma, weight) in enumerate([("turn", 0.1, 2), ("I", 0.3, 6)]):
        labels = turnkit.Task.question(name).stacked(samples)
        peer = SVC(gamma=gamma, class_weight={1: weight}).fit(
            turnkit.stack_rows(samples, labels >= 0), labels[labels >= 0]
        )
        # Two solvers stop at different points within their tolerance.
        within = 1e-3 if library == "libsvm" else 2e-2
        np.testing.assert_allclose(svm.machines.decide(new)[:, column], peer.decision_function(new), atol=within)


def test_svm_probabilities_are_calibrated_in_spite_of_weights_and_subsampling():
    samples = [turnkit.Sample.of(c, (blosum_rows(c.sequence) / 10, 5)) for c in turnkit.load_dataset("corpus-valid")]
    svm = build("classifier", {"use": "svm", "weight": 3, "negatives": 1})
    svm.fit(samples[:100], [TURN])
    truth = TURN.stacked(samples[100:200])
    chances = np.concatenate([svm.predict(sample)["turn"][:, 1] for sample in samples[100:200]])
    found = measures(truth[truth >= 0], truth[truth >= 0], chances[truth >= 0])
    assert found["ece"] < 0.04
    assert found["auc"] > 0.6


def test_svm_takes_more_than_two_classes(samples):
    svm = build("classifier", "svm")
    svm.fit(samples[:20], [turnkit.Task("state", 3, lambda chain: chain.truth.states)])
    scores = svm.predict(samples[0])["state"]
    np.testing.assert_allclose(scores.sum(axis=1), 1)
    found = np.concatenate([svm.predict(sample)["state"].argmax(axis=1) for sample in samples[20:]])
    truth = np.concatenate([sample.chain.labels.states for sample in samples[20:]])
    assert np.mean((found == truth)[truth >= 0]) > np.bincount(truth[truth >= 0]).max() / (truth >= 0).sum()


def test_relevance_is_information_gain_and_chi_squared():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=2000)
    columns = np.c_[labels & (rng.random(2000) < 0.05), rng.integers(3, size=2000) + labels, np.ones(2000)]
    gains, chis = relevance(columns, labels)
    for index in range(2):
        table = np.histogram2d(columns[:, index], labels, [np.arange(columns[:, index].max() + 2), 2])[0]
        assert gains[index] == pytest.approx(mutual_info_score(labels, columns[:, index].astype(int)) / np.log(2))
        assert chis[index] == pytest.approx(chi2_contingency(table, correction=False).statistic)
    assert gains[2] == pytest.approx(0)


@pytest.mark.parametrize("by", ["information-gain", "chi2", "both"])
def test_select_keeps_the_informative_input(small, by):
    rng = np.random.default_rng(0)
    samples = [
        turnkit.Sample.of(c, (rng.normal(size=(len(c), 6)) + np.outer(c.labels.answers[:, 0], np.eye(6)[4]), 1))
        for c in small
    ]
    select = build("classifier", {"use": "select", "keep": 1, "by": by, "classifier": TINY_KLR})
    select.fit(samples, [TURN])
    assert select.state["kept"].tolist() == [4]


@pytest.mark.parametrize(
    ("estimator", "params"),
    [
        ("LogisticRegression", {"class_weight": {"1": 2}, "max_iter": 20}),
        ("RandomForestClassifier", {"n_estimators": 5, "min_samples_leaf": 20}),
        ("HistGradientBoostingClassifier", {"max_iter": 5}),
        ("RidgeClassifier", {}),
        ("KNeighborsClassifier", {"n_neighbors": 30}),
        ("MLPClassifier", {"hidden_layer_sizes": [8], "max_iter": 20}),
        ("BaggingClassifier", {"estimator": "GaussianNB", "n_estimators": 2}),
    ],
)
def test_scikit_learn_classifiers_learn_and_survive_saving(small, tmp_path, estimator, params):
    turn = {"use": "sklearn", "estimator": estimator, "params": params}
    model = turnkit.train(recipe_on({"use": "blosum62"}, 5, turn=turn), small)
    model.save(tmp_path / "model")
    before, after = (turnkit.predict({"a": UBIQUITIN}, own)[0].p_turn for own in (model, tmp_path / "model"))
    np.testing.assert_array_equal(before, after)
    assert turnkit.evaluate(model, small, keep_related=True)["turn"]["auc"] > 0.6


def test_unsafe_estimators_are_not_opened():
    import skops.io

    tree = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    tree.tree_.children_left[0] = 99
    with pytest.raises(turnkit.InputError, match="out of range"):
        skops_files.loads(skops.io.dumps(tree), 1)
    with pytest.raises(turnkit.InputError, match=r"builtins\.print"):
        skops_files.loads(skops.io.dumps({"call": print}), 1)


def test_propensities_favour_the_classic_turn():
    model = turnkit.train("chou-fasman", "corpus-valid")
    (prediction,) = turnkit.predict({"a": "LLVIVALNPDGLLVIVAL"}, model)
    assert (8, "NPDG", "I") in [(turn.start, turn.sequence, turn.type) for turn in prediction.turns]
    assert not prediction.turn[:4].any()


def test_the_multinomial_head_puts_a_window_where_it_was_learned(small):
    def sample(chain):
        return turnkit.Sample.of(chain, (np.eye(10)[np.maximum(chain.labels.windows, 0)], 3))

    head = build(
        "classifier", {"use": "multinomial", "classifier": {"use": "sklearn", "estimator": "DecisionTreeClassifier"}}
    )
    head.fit([sample(chain) for chain in small], [TURN])
    for chain in small.chains[:5]:
        scores, labels = head.predict(sample(chain).unlabelled()), chain.labels
        assert (scores["window"].argmax(axis=1) == np.maximum(labels.windows, 0)).all()
        answers = np.stack([scores[question][:, 1] for question in turnkit.QUESTIONS], axis=1)
        assert (answers == np.maximum(labels.answers, 0)).all()


def test_types_may_have_a_classifier_of_their_own(small):
    recipe = recipe_on({"use": "one-hot"}, 5)
    both = replace(small, chains=small.chains[:30])
    alone, typed = (
        turnkit.train(recipe | more, both)
        for more in ({}, {"types": {"use": "one-vs-rest", "classifier": "propensity"}})
    )
    first, second = (turnkit.predict({"a": UBIQUITIN}, model)[0] for model in (alone, typed))
    np.testing.assert_array_equal(first.p_turn, second.p_turn)
    assert (first.typed, second.typed) == (False, True)
