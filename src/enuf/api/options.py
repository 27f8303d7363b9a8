"""The groups of options that several verbs share. Nothing here loads NumPy, so help is quick."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypedDict

from enuf.api.verb import Option
from enuf.base.defaults import AT, ENCODER
from enuf.base.files import PathName
from enuf.base.parsing import TargetLike
from enuf.base.work import Progress

ESTIMATOR_NAMES = (
    "mle, laplace, lidstone, expected-likelihood, held-out, deleted, leave-one-out, good-turing, "
    "simple-good-turing, interpolation, general-interpolation, katz, witten-bell, absolute, "
    "kneser-ney, kneser-ney-tuned, or your own as module:Class or file.py:Class"
)
METRIC_NAMES = (
    "error, accuracy, f1, macro_f1, precision, recall, auc, average_precision, log_loss, "
    "entity_f1, rmse, mae, r2"
)


class Work(TypedDict, total=False):
    threads: Annotated[
        int | None, Option("How many threads to use.  [default: all cores]", None, int)
    ]
    progress: Annotated[
        Progress | None, Option("Called with each stage, and the share of it done.", kind=None)
    ]


class Seed(TypedDict, total=False):
    seed: Annotated[int, Option("Seeds every random choice.", 0, int)]


class Encoding(TypedDict, total=False):
    encoding: Annotated[str, Option("The inputs' encoding.", "utf-8")]


class Files(Encoding, total=False):
    format: Annotated[str | None, Option("The inputs' format.  [default: from the extension]")]


class TextFiles(Files, total=False):
    field: Annotated[str, Option("The field of each record that holds the text.", "text")]


class TableFiles(Files, total=False):
    columns: Annotated[
        Sequence[str] | None,
        Option("Names for the columns of a table with no header.", metavar="COL,COL"),
    ]


class Tokenizing(TypedDict, total=False):
    tokenize: Annotated[
        Any,
        Option(
            "How text is cut into tokens. FILE is a SentencePiece .model or a Hugging Face "
            "tokenizer.json.  [default: whitespace, or as the model was trained]",
            metavar="whitespace|words|chars|FILE",
        ),
    ]
    lower: Annotated[bool | None, Option("Put the text in lower case.", kind=bool)]
    sentences: Annotated[
        str | None,
        Option(
            "A sentence is a line, is found by its punctuation, or is a whole document.  "
            "[default: lines, or as the model was trained]",
            metavar="lines|split|none",
        ),
    ]


class Order(TypedDict, total=False):
    order: Annotated[int, Option("The length of the longest n-gram.", 3, int)]


class Words(TypedDict, total=False):
    vocab: Annotated[
        PathName | Iterable[str] | None,
        Option("A file of words. Any other word becomes <unk>.", kind=Path),
    ]
    vocab_size: Annotated[
        int | None, Option("Charge unknown words as one of this many words.", kind=int)
    ]
    min_count: Annotated[int, Option("Words seen less often become <unk>.", 1, int)]
    max_vocab: Annotated[
        int | None, Option("Keep only this many of the commonest words.", kind=int)
    ]


class CountSettings(TypedDict, total=False):
    lambda_: Annotated[
        float | None, Option("What lidstone adds to a count.  [default: tuned]", kind=float)
    ]
    cutoff: Annotated[
        int | None,
        Option("The largest count to re-estimate.  [default: 5 for katz, otherwise 10]", kind=int),
    ]


class EstimatorSettings(CountSettings, total=False):
    weights: Annotated[
        Sequence[float] | None,
        Option(
            "For interpolation, from unigrams up: 0.2,0.5,0.3.  [default: fitted]",
            kind=float,
            commas=True,
        ),
    ]


class Smoothing(EstimatorSettings, total=False):
    estimator: Annotated[
        Any,
        Option(
            f"How counts become probabilities: {ESTIMATOR_NAMES}.  "
            "[default: kneser-ney; for bins, mode]",
            metavar="NAME",
        ),
    ]


class HeldOut(TypedDict, total=False):
    held_out: Annotated[
        Any,
        Option("Text to tune the estimator on.  [default: a tenth of the documents]", kind=Path),
    ]


class ClassMaps(TypedDict, total=False):
    classes: Annotated[
        Any,
        Option(
            "A file of words and their classes, for bins such as verb:NAME. "
            "For text: FILE, to use classes or stems as history.",
            kind=dict,
            metavar="NAME=FILE",
        ),
    ]


class Labels(TableFiles, ClassMaps, total=False):
    label: Annotated[str | None, Option("The column to predict, in a table.", metavar="COL")]
    group: Annotated[
        str | None, Option("Rows that agree in this column are held out together.", metavar="COL")
    ]
    confidence: Annotated[
        float | None,
        Option(
            "Back off to coarser bins unless this sure of the commonest label, such as 0.9.",
            kind=float,
        ),
    ]


class Judging(TypedDict, total=False):
    metric: Annotated[
        str | Sequence[str] | None,
        Option(
            f"What to measure; repeat it, the main one first: {METRIC_NAMES}.  "
            "[default: error, rmse for a number, or F1 where error would mislead]",
            metavar="NAME",
            repeat=True,
        ),
    ]
    positive: Annotated[
        Any,
        Option(
            "The class that F1, precision, recall and AUC are about.  "
            "[default: of two, the rare one]",
            metavar="LABEL",
        ),
    ]


class Learning(Labels, Judging, Smoothing, total=False):
    learner: Annotated[
        Any,
        Option(
            "auto, linear, forest, boosting, ensemble, bins, crf, embeddings, or your own "
            "scikit-learn estimator as MODULE:OBJECT.  [default: auto, the best at each size]",
            metavar="NAME",
        ),
    ]
    encoder: Annotated[
        PathName | None,
        Option(
            f"For embeddings: a hub id or a folder with an ONNX model.  [default: {ENCODER}]",
            metavar="ID|FOLDER",
        ),
    ]
    features: Annotated[
        str | Sequence[str] | None,
        Option(
            "The columns to learn from.  [default: all but ids and dates]",
            metavar="COL,COL",
            repeat=True,
        ),
    ]
    ignore: Annotated[
        str | Sequence[str] | None, Option("Columns to leave out.", metavar="COL,COL", repeat=True)
    ]
    time: Annotated[
        str | None, Option("Test only on rows that are later in this column.", metavar="COL")
    ]
    bins: Annotated[
        Any,
        Option(
            "A level of bins; repeat it, finest first. Pool bin sets with +. A column can be a "
            "neighbour, upos[-1], or transformed, form:lower:suffix3.  "
            "[default: for the learner bins, chosen from the data]",
            metavar="COL,COL",
            repeat=True,
        ),
    ]


class Factors(TypedDict, total=False):
    at: Annotated[
        float | Iterable[float],
        Option("Forecast for these multiples of the data.", AT, float, "FACTOR,...", commas=True),
    ]


class Goal(Factors, total=False):
    target: Annotated[
        TargetLike | None, Option("Such as perplexity=150 or error=5%.", metavar="METRIC=VALUE")
    ]


class Resources(TypedDict, total=False):
    memory: Annotated[
        int | str | None,
        Option(
            "The most memory to use, such as 2G. What will not fit goes through scratch files.  "
            "[default: most of what is available]",
            metavar="SIZE",
        ),
    ]
    scratch: Annotated[
        PathName | None,
        Option(
            "A folder or URL for scratch files.  [default: beside the output]", metavar="FOLDER"
        ),
    ]
    scheduler: Annotated[
        Any,
        Option(
            "Do the work on this Dask cluster. Python also takes a Client or an Executor.",
            metavar="ADDRESS",
        ),
    ]


class Resumable(Resources, total=False):
    resumable: Annotated[
        bool,
        Option(
            "Keep the scratch files after Ctrl-C or a failure, so that the same command can go on.",
            False,
            bool,
        ),
    ]


class ModelOutput(TypedDict, total=False):
    output: Annotated[
        PathName | None,
        Option(
            "The model to write: NAME.enuf, or ARPA under any other name, or - to print it.",
            kind=Path,
            flags=("-o", "--output"),
        ),
    ]


class UnknownWord(TypedDict, total=False):
    unk: Annotated[
        str | None,
        Option(
            "The unknown word, such as [unk], or none for a model without one.",
            metavar="WORD|none",
        ),
    ]
