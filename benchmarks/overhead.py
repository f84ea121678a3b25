"""How much of a comparison's time is turnkit's own, once tracks are cached."""

import tempfile
from collections.abc import Callable
from typing import Any
from unittest import mock

import turnkit
from common import profile_arguments, profile_set, report, timed
from turnkit_plugins.classifiers.svm import Svm
from turnkit_plugins.fs_klr.classifier import FsKlr


def main() -> None:
    parser = profile_arguments(__doc__)
    parser.add_argument("recipes", nargs="*", default=["klr-tuned"])
    arguments = parser.parse_args()
    dataset, context = profile_set(arguments.profiles)
    turnkit.with_families(dataset.chains, context)
    spent = []

    def clocked(method: Callable[..., Any]) -> Callable[..., Any]:
        def run(*given: Any) -> Any:
            seconds, result = timed(lambda: method(*given))
            spent.append(seconds)
            return result

        return run

    for classifier in (FsKlr, Svm):
        mock.patch.multiple(classifier, fit=clocked(classifier.fit), predict=clocked(classifier.predict)).start()
    # The first run also parses the input files, which the second finds parsed.
    for run, target in (("first run", None), ("tracks cached", 10)):
        spent.clear()
        with tempfile.TemporaryDirectory() as folder:
            total, _ = timed(lambda: turnkit.compare(arguments.recipes, dataset, folder, context=context))
        own = total - sum(spent)
        what = f"{run}: turnkit's own {own:.1f} s, report included, against the classifiers' {sum(spent):.0f} s"
        report(what, 100 * own / sum(spent), "%", at_most=target)


if __name__ == "__main__":
    main()
