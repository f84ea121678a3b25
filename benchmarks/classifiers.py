"""The SVM and FS-KLR beside scikit-learn, on real features."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.svm import SVC

from common import median_timed, profile_arguments, profile_set, report, rows_and_labels, timed
from turnkit_plugins.classifiers.svm import Machines, fit_svc
from turnkit_plugins.fs_klr.estimator import FixedSizeKLR

GAMMA, PENALTY = 0.04, 0.3
CHAIN = 150


def against_svc(rows: np.ndarray, labels: np.ndarray, new: np.ndarray) -> None:
    fit_svc(rows[:500], labels[:500] == 1, 1, GAMMA, 2)  # Imports are not part of either time.
    peer_fit, peer = timed(lambda: SVC(C=1, gamma=GAMMA, class_weight={1: 2}).fit(rows, labels))
    our_fit, _ = timed(lambda: fit_svc(rows, labels == 1, 1, GAMMA, 2))
    report(
        f"SVM fit, {rows.shape}: {our_fit:.1f} s against SVC's {peer_fit:.0f} s", peer_fit / our_fit, "×", at_least=10
    )

    order = peer.support_.argsort()  # The plugin keeps support vectors in the order of their rows, not by class.
    machine = {"gamma": GAMMA, "uses": slice(None), "weights": peer.dual_coef_[0, order], "offset": peer.intercept_[0]}
    machines = Machines(rows[peer.support_[order]], [machine])
    peer_time, expected = median_timed(lambda: peer.decision_function(new))
    our_time, found = median_timed(lambda: [machines.decide(new[at : at + CHAIN]) for at in range(0, len(new), CHAIN)])
    report(
        f"SVM prediction, {CHAIN} residues a chain: {our_time:.2f} s against {peer_time:.1f} s",
        peer_time / our_time,
        "×",
        at_least=30,
    )
    report(
        "  largest difference in decision values",
        np.abs(np.concatenate(found)[:, 0] - expected).max(),
        "",
        at_most=1e-3,
    )

    klr_fit, _ = timed(lambda: FixedSizeKLR(120, GAMMA, PENALTY).fit(rows, labels))
    report(f"FS-KLR fit, 120 prototypes: {klr_fit:.2f} s against SVC's", peer_fit / klr_fit, "×", at_least=100)


def against_nystroem(rows: np.ndarray, labels: np.ndarray, held: np.ndarray, truth: np.ndarray) -> None:
    """The peer converges once to set the log-loss. Each side is then timed at its loosest setting that reaches it."""
    map_time, (nystroem, mapped) = timed(
        lambda: (n := Nystroem(gamma=GAMMA, n_components=2000, random_state=0), n.fit_transform(rows))
    )
    held_mapped = nystroem.transform(held)

    def peer(tolerance: float) -> tuple[float, float]:
        seconds, model = timed(
            lambda: LogisticRegression(C=1 / PENALTY, tol=tolerance, max_iter=1000).fit(mapped, labels)
        )
        return map_time + seconds, log_loss(truth, model.predict_proba(held_mapped))

    def ours(tolerance: float) -> tuple[float, float]:
        seconds, model = timed(lambda: FixedSizeKLR(2000, GAMMA, PENALTY, tol=tolerance).fit(rows, labels))
        return seconds, log_loss(truth, model.predict_proba(held))

    default = peer(1e-4)
    wanted = default[1] + 1e-4
    peer_time, peer_loss = min(run for run in (default, peer(3e-4)) if run[1] <= wanted)
    our_time, our_loss = next(run for run in map(ours, (1e-2, 1e-3, 1e-4, 1e-5)) if run[1] <= wanted)
    times = f"{our_time:.1f} s (log-loss {our_loss:.4f}) against {peer_time:.1f} s ({peer_loss:.4f})"
    report(f"FS-KLR fit, 2,000 prototypes, {len(rows):,} residues: {times}", peer_time / our_time, "×", at_least=3)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    parser = profile_arguments(__doc__)
    parser.add_argument("--only", choices=["svc", "nystroem"])
    arguments = parser.parse_args()
    all_rows, all_labels, folds = rows_and_labels(*profile_set(arguments.profiles))
    train, test = folds != "1", folds == "1"
    if arguments.only != "nystroem":
        against_svc(all_rows[train][:40_000], all_labels[train][:40_000], all_rows[test][:4500])
    if arguments.only != "svc":
        against_nystroem(all_rows[train], all_labels[train], all_rows[test], all_labels[test])
