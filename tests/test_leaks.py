"""Labels that should be out of reach give no gain."""

from dataclasses import replace

import numpy as np
import pytest

import turnkit
from helpers import TINY_KLR, UBIQUITIN, needs_module, recipe_on


class Memoriser(turnkit.FeatureSource):
    name = "memoriser"
    cache = "always"

    def fit(self, chains, tracks):
        self.state = {chain.sequence: chain.labels.answers[:, 0] for chain in chains}

    def compute(self, chain):
        assert chain.labels is None
        return self.state.get(chain.sequence, np.zeros(len(chain)))


def turn(recipe, data, **options):
    results = turnkit.compare([recipe], data, **{"folds": 3} | options).results
    assert not results["failures"]
    return results["recipes"][turnkit.load_recipe(recipe).name]["turn"]


def test_a_source_that_memorises_gains_nothing_even_with_a_warm_cache(small):
    turnkit.register(Memoriser)
    plain = recipe_on({"use": "one-hot"}, 5)
    cheat = plain | {"tracks": plain["tracks"] | {"cheat": {"use": "memoriser"}}, "windows": {"own": 5, "cheat": 1}}
    everything = turnkit.train(cheat, small)
    turnkit.predict(small.chains, everything)  # Leaves every chain's true labels in the cache.
    for _ in range(2):
        assert turn(cheat, small)["auc"] == pytest.approx(turn(plain, small)["auc"], abs=0.002)
    assert turnkit.features(cheat, data=small)["cheat[+0].1"].max() == 0


def test_postprocessors_fit_on_out_of_fold_predictions(small):
    overfits = {"use": "sklearn", "estimator": "DecisionTreeClassifier"}
    model = turnkit.train(recipe_on({"use": "one-hot"}, 7, turn=overfits, postprocess=["calibrate"]), small)
    assert turnkit.predict({"a": UBIQUITIN}, model)[0].p_turn.max() < 0.6


SMALL_DISSPRED = {"tracks.disspred.classifier": TINY_KLR, "tracks.disspred.rounds": 1, "tracks.disspred.window": 3}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("chou-fasman", {}),
        ("klr-plain", {"turn.prototypes": 50}),
        ("klr-seq", SMALL_DISSPRED | {"tracks.network.classifier.params.max_iter": 1, "postprocess.0.value": 0.25}),
        ("debt-seq", SMALL_DISSPRED | {"types": False}),
        ("fast", {"turn.width": 16, "turn.dilations": [1, 2], "turn.epochs": 5, "training.holdout": 0.2}),
    ],
)
def test_shuffled_labels_give_no_correlation(small, name, settings):
    if name == "fast":
        needs_module("torch")
    pooled = {key: np.concatenate([vars(chain.labels)[key] for chain in small]) for key in vars(small.chains[0].labels)}
    order = np.random.default_rng(0).permutation(len(pooled["answers"]))
    pieces = np.split(order, np.cumsum([len(chain) for chain in small])[:-1])
    shuffled = [
        replace(chain, labels=turnkit.Labels(**{key: values[rows] for key, values in pooled.items()}))
        for chain, rows in zip(small, pieces, strict=True)
    ]
    found = turn(turnkit.load_recipe(name, settings), turnkit.Dataset("shuffled", shuffled), folds=2)
    # About four standard errors, on 5,700 residues.
    assert abs(found["mcc"]) < 0.06
    assert abs(found["auc"] - 0.5) < 0.04


def test_mutated_copies_of_each_chain_do_not_raise_the_score(small):
    rng = np.random.default_rng(0)

    def mutated(chain):
        letters = np.where(rng.random(len(chain)) < 0.08, rng.choice(list("ALKE"), len(chain)), list(chain.sequence))
        return replace(chain, id=f"{chain.id}-copy", sequence="".join(letters))

    doubled = [replace(chain, family=None) for chain in (*small, *map(mutated, small))]
    apart = [replace(chain, family=chain.id) for chain in doubled]
    nearest = {"use": "sklearn", "estimator": "KNeighborsClassifier", "params": {"n_neighbors": 1}}
    recipe = recipe_on({"use": "blosum62"}, 9, turn=nearest)
    original, kept_together, leaking = (
        turn(recipe, turnkit.Dataset("d", c))["mcc"] for c in (small.chains, doubled, apart)
    )
    assert kept_together <= original + 0.02
    assert leaking > original + 0.3


def test_evaluate_leaves_out_what_the_model_has_seen(small, cli, tmp_path):
    seen, new = small.chains[:30], turnkit.load_dataset("corpus-train").chains[:3]
    turnkit.train("chou-fasman", turnkit.Dataset("seen", seen)).save(tmp_path / "model")
    related = [replace(seen[0], id="same"), replace(seen[1], id="near", sequence="AA" + seen[1].sequence[2:])]
    turnkit.Dataset("mixed", [*related, *new]).save(tmp_path / "mixed")
    assert "3 chains" in (out := cli("evaluate", tmp_path / "model", "--data", tmp_path / "mixed").out)
    assert "2 related chains left out" in out
    with pytest.raises(turnkit.InputError, match="none is left"):
        turnkit.evaluate(tmp_path / "model", turnkit.Dataset("related", related))


def test_a_teacher_cannot_be_cross_validated(small):
    taught = turnkit.load_recipe("fast", {"training.teacher": "best"})
    with pytest.raises(turnkit.RecipeError, match="cannot be cross-validated"):
        turnkit.compare([taught], small)
    with pytest.raises(turnkit.RecipeError, match="cannot be cross-validated"):
        turnkit.tune(taught, small, {"turn.epochs": [1, 2]})


def test_a_recipe_that_tunes_itself_never_sees_the_outer_fold(small):
    events = []

    class Witness(turnkit.Classifier):
        name = "witness"
        needs_features = False

        class Options(turnkit.Options):
            guess: float = 0.5

        def fit(self, samples, tasks):
            events.append({sample.chain.id for sample in samples})

        def predict(self, sample):
            events[-1].add(sample.chain.id)
            return {"turn": np.full((len(sample.chain), 2), self.options.guess)}

    turnkit.register(Witness)
    recipe = {"turn": "witness", "tune": {"space": {"turn.guess": [0.2, 0.8]}, "folds": 2}}
    results = turnkit.compare([recipe], small, folds=2).results
    assert len(events) == 2 * (2 * 2 + 1)
    for index, tested in enumerate(results["folds"].values()):
        assert all(seen.isdisjoint(tested) for seen in events[5 * index : 5 * index + 4])
    assert [list(fold["settings"]) for fold in results["recipes"]["recipe"]["folds"]] == [["turn.guess"]] * 2
