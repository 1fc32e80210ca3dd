"""The metrics that come with the program, each with the matrix behind its score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.svm import LinearSVC

from explorer.core.jobs import Job, Progress, within
from explorer.generalization.evaluation import disentanglement as scores
from explorer.generalization.evaluation import samples
from explorer.generalization.evaluation.heads import fit, grow
from explorer.generalization.evaluation.results import MetricMatrix, Metrics, MetricSettings
from explorer.generalization.evaluation.samples import Integers, Matrix, some
from explorer.generalization.evaluation.topography import topographic

_MOST_CODES = 64  # that classifiers are given
_FEW_CLASSES = 32  # that classifiers are given of a factor with very many
_TABLES = {
    "mig": ("MIG", "The share of a factor's entropy that one code explains."),
    "sap_continuous": ("SAP", "The squared correlation of one code with a factor."),
    "sap_discrete": ("SAP, discrete", "Accuracy on unseen items of a classifier given one code."),
    "dci": ("DCI", "How much boosted trees rely on a code to tell a factor."),
    "irs": ("IRS", "How still a code stays while a factor is held and the others vary."),
    "tokens": ("Tokens", "The share of a factor's entropy that the token at one place explains."),
}


@dataclass(frozen=True, eq=False)
class _Labelled:
    codes: Matrix
    classes: Integers

    def only(self, rows: Integers, columns: Integers) -> "_Labelled":
        return _Labelled(self.codes[np.ix_(rows, columns)], self.classes[rows])


@dataclass(frozen=True, eq=False)
class Sample:
    """What a built-in metric is given."""

    factors: Matrix
    """(items, factors), without those that never change."""
    codes: Matrix
    """(items, width): the codes, or the messages' tokens."""
    test: tuple[Matrix, Matrix] | None
    """The factors and codes of unseen items."""
    names: Sequence[str]
    kinds: Sequence[str]
    """Empty for a factor whose kind the data do not say."""
    settings: MetricSettings
    shuffle: Integers
    """The order of the factors' rows in the control, for a metric that measures that itself."""

    @property
    def classes(self) -> Integers:
        """Number each factor's values, for the items and then for any unseen ones."""
        factors = np.vstack([self.factors, self.test[0]]) if self.test else self.factors
        return np.column_stack(list(map(samples.levels, factors.T, self.kinds)))

    @property
    def nominal(self) -> list[bool]:
        return list(map(samples.is_nominal, self.factors.T, self.kinds))

    def table(self, key: str, matrix: Matrix, row: str = "z") -> dict[str, MetricMatrix]:
        title, meaning = _TABLES[key]
        rows = tuple(f"{row}{number}" for number in range(1, len(matrix) + 1))
        columns, values = tuple(self.names), matrix.tolist()
        return {
            key: MetricMatrix(
                title=title, meaning=meaning, rows=rows, columns=columns, values=values
            )
        }


def mig(sample: Sample) -> Job[Metrics]:
    matrix = yield from scores.mig_matrix(sample.codes, sample.classes[: len(sample.codes)])
    return Metrics(scores={"mig": scores.gap(matrix)}, tables=sample.table("mig", matrix))


def sap(sample: Sample) -> Job[Metrics]:
    yield Progress()
    key, matrix = "sap_continuous", scores.sap_matrix(sample.codes, sample.factors)
    for column in np.flatnonzero(sample.nominal):
        matrix[:, column] = scores.explained(sample.codes, sample.factors[:, column])
    return Metrics(scores={key: scores.gap(matrix)}, tables=sample.table(key, matrix))


def irs(sample: Sample) -> Job[Metrics]:
    score, matrix = yield from scores.irs(sample.codes, sample.factors, sample.nominal)
    return Metrics(scores={"irs": score}, tables=sample.table("irs", matrix))


def topography(sample: Sample) -> Job[Metrics]:
    """Factors are compared by their class indices, as the authors' are. Continuous ones by bins."""
    classes = sample.classes[: len(sample.codes)]
    return topographic(classes, sample.codes, sample.shuffle, sample.settings)


def token_information(sample: Sample) -> Job[Metrics]:
    classes, rows = sample.classes[: len(sample.codes)], []
    for tokens in sample.codes.T:
        yield Progress()
        rows.append(scores.information(np.unique(tokens, return_inverse=True)[1], classes))
    return Metrics(scores={}, tables=sample.table("tokens", np.array(rows), "token "))


def dci_and_discrete_sap(sample: Sample) -> Job[Metrics]:
    """Measure DCI and discrete SAP.

    Both fit classifiers, which is slow, so they get a sample of the rows and the most informative
    codes.
    """
    codes, test, names, settings = sample.codes, sample.test, sample.names, sample.settings
    (count, width), classes, notes = codes.shape, sample.classes, []
    telling = np.arange(width)
    if width > _MOST_CODES:
        information = yield from scores.mig_matrix(codes, classes[:count])
        best_rank = np.argsort(-information, axis=0).argsort(axis=0).min(axis=1)
        telling = np.sort(best_rank.argsort()[:_MOST_CODES])
        notes.append(f"DCI and discrete SAP use the {_MOST_CODES} most informative codes.")
    if test is None:
        order = np.random.default_rng(settings.seed).permutation(count)
        whole, seen, unseen = _Labelled(codes, classes), order[count // 3 :], order[: count // 3]
        notes.append("With no test codes, classifiers are scored on a third of the rows.")
    else:
        whole = _Labelled(np.vstack([codes, test[1]]), classes)
        seen, unseen = np.arange(count), np.arange(count, len(classes))
    if len(seen) > settings.rows:
        notes.append(
            f"DCI and discrete SAP use a sample of {settings.rows:,} of {len(seen):,} rows, "
            "which tends to lower them."
        )
    if settings.trees != 100:
        notes.append(f"DCI uses {settings.trees} rounds of boosting, where 100 is standard.")

    def parts(seen: Integers, unseen: Integers) -> tuple[_Labelled, _Labelled]:
        return (
            whole.only(seen[some(len(seen), settings.rows, settings.seed)], telling),
            whole.only(unseen[some(len(unseen), 5 * settings.rows, settings.seed)], telling),
        )

    accuracy, importance = np.zeros((2, width, len(names)))
    informative = []
    counts = classes.max(axis=0) + 1
    trees = np.cumsum([0, *np.where(counts > samples.MANY_CLASSES, _FEW_CLASSES, counts)])
    marks = (trees / trees[-1]).tolist()
    for column, name in enumerate(names):
        yield Progress(f"DCI and SAP: {name}", marks[column])
        train, held = parts(seen, unseen)
        if counts[column] > samples.MANY_CLASSES:  # boosting grows a tree for each class
            own = classes[:, column]
            common = np.isin(own, np.argsort(-np.bincount(own), kind="stable")[:_FEW_CLASSES])
            train, held = parts(_among(seen, common), _among(unseen, common))
            notes.append(
                f"DCI and discrete SAP use the {_FEW_CLASSES} commonest classes of {name}."
            )
        accuracy[telling, column] = yield from _single_code_accuracy(train, held, column)
        boosting = _boosted(train, held, column, settings)
        importance[telling, column], both = yield from within(
            marks[column], marks[column + 1], boosting
        )
        informative.append(both)
    on_seen, on_unseen = np.mean(informative, axis=0)
    dci = {
        "dci_disentanglement": scores.concentration(importance.T),
        "dci_completeness": scores.concentration(importance),
        "dci_informativeness_train": on_seen,
        "dci_informativeness_test": on_unseen,
    }
    if None in dci.values():
        notes.append("DCI disentanglement needs two factors, and completeness two codes.")
    return Metrics(
        scores={"sap_discrete": scores.gap(accuracy), **dci},
        tables=sample.table("sap_discrete", accuracy) | sample.table("dci", importance),
        notes=tuple(notes),
    )


def _among(rows: Integers, wanted: Matrix) -> Integers:
    """Keep the wanted rows, or a few others if there are none."""
    return rows[wanted[rows]] if wanted[rows].any() else rows[:_FEW_CLASSES]


def _single_code_accuracy(train: _Labelled, test: _Labelled, factor: int) -> Job[list[float]]:
    y, accuracies = train.classes[:, factor], []
    for code in range(train.codes.shape[1]):
        yield Progress()
        predicted = y[0]
        if np.ptp(y):
            model = LinearSVC(C=0.01, class_weight="balanced", random_state=0)
            # Its solver never ends on extreme numbers, so those are rounded off or scaled down.
            unit = max(np.abs(train.codes[:, code].astype(float)).max() / 1e6, 1)
            seen, unseen = (
                (it.codes[:, [code]].astype(float) / unit).round(20) for it in (train, test)
            )
            predicted = fit(model, seen, y).predict(unseen)
        accuracies.append(float(np.mean(predicted == test.classes[:, factor])))
    return accuracies


def _boosted(
    train: _Labelled, test: _Labelled, factor: int, settings: MetricSettings
) -> Job[tuple[Matrix, list[float]]]:
    """Each code's importance, and the accuracy on seen and on unseen items."""
    y = train.classes[:, factor]
    if not np.ptp(y):
        return np.zeros(train.codes.shape[1]), [1, np.mean(test.classes[:, factor] == y[0])]
    model = GradientBoostingClassifier(n_estimators=settings.trees, random_state=settings.seed)
    yield from grow(model, train.codes, y, len(np.unique(y)))
    accuracies = [model.score(part.codes, part.classes[:, factor]) for part in (train, test)]
    with np.errstate(invalid="ignore"):  # splits that gain nothing
        return np.nan_to_num(np.abs(model.feature_importances_)), accuracies
