"""The options of each verb. A verb with several uses has a group for each, and their union."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypedDict

from enuf.api import options as shared
from enuf.api.verb import Option
from enuf.base.defaults import FORECAST_VOCABULARY
from enuf.base.files import PathName

_OUTPUT = ("-o", "--output")


class Common(shared.Seed, shared.Work, total=False):
    pass


class Text(shared.Tokenizing, shared.TextFiles, total=False):
    pass


class Asking(shared.Goal, Common, total=False):
    cost: Annotated[
        float | str | None,
        Option("The price of one instance, such as 0.05 or '$0.05'.", metavar="PRICE"),
    ]
    unit: Annotated[
        str | None,
        Option("Count sizes and the cost in this unit.", metavar="rows|tokens|sentences|documents"),
    ]
    round_cost: Annotated[
        float | str | None,
        Option(
            "The price of another round of collecting, beside its instances.  "
            "[default: that of half of today's data]",
            metavar="PRICE",
        ),
    ]
    min_gain: Annotated[
        float | str | None,
        Option(
            "The least gain that is worth a doubling.  [default: 0.1 bits, or 0.5%]",
            metavar="AMOUNT",
        ),
    ]
    report: Annotated[
        PathName | None, Option("Also write the forecast as a page to share.", None, Path, "F.html")
    ]


class Direction(TypedDict, total=False):
    higher_is_better: Annotated[
        bool | None,
        Option(
            "Which way the scores improve.  [default: by their name, or their trend]",
            kind=bool,
            flags=("--higher-is-better/--lower-is-better",),
        ),
    ]


class Slicing(TypedDict, total=False):
    by: Annotated[
        str | None,
        Option(
            "Say what more of each class or slice would add: give its column, or source for the "
            "input files. For a curve: the column that tells its curves apart.",
            metavar="COL",
        ),
    ]


class Testing(Slicing, total=False):
    test: Annotated[Any, Option("Forecast the score on this test set.", kind=Path)]
    budget: Annotated[
        int | str | None,
        Option("With --by: split this many new instances among them.", metavar="N"),
    ]


class TextForecast(
    Asking, Testing, shared.Order, shared.Smoothing, Text, shared.Resources, total=False
):
    vocab_size: Annotated[
        int, Option("Charge unknown words as one of this many words.", FORECAST_VOCABULARY, int)
    ]
    top: Annotated[int | None, Option("Also forecast next-word and top-K error.", None, int, "K")]


class TableForecast(Asking, Testing, shared.Learning, total=False):
    chosen: Annotated[
        Any,
        Option(
            "Labelled rows that select chose. They are trained on, but never tested on.", kind=Path
        ),
    ]
    check_labels: Annotated[
        bool,
        Option(
            "List the labels that are probably wrong, and what checking them gains.", False, bool
        ),
    ]
    noise: Annotated[
        float | str | None,
        Option("For bins: suppose that this share of training labels is wrong.", metavar="RATE"),
    ]
    floor: Annotated[
        float | str | None,
        Option("The least error, if known: say, how often people disagree.", metavar="RATE"),
    ]


class Splitting(TypedDict, total=False):
    groups: Annotated[Any, Option("Rows with the same value are held out together.", kind=None)]
    cv: Annotated[
        Any, Option("A scikit-learn splitter, or pairs of training and test rows.", kind=None)
    ]


class FunctionForecast(Asking, Direction, Splitting, total=False):
    pass


class EstimatorForecast(Asking, Splitting, total=False):
    scoring: Annotated[Any, Option("A scikit-learn scorer, or a list or dict of them.", kind=None)]
    params: Annotated[
        Mapping[str, Any] | None, Option("For `fit`, such as sample_weight.", kind=None)
    ]


class CurveForecast(Asking, Direction, Slicing, shared.Files, total=False):
    family: Annotated[
        str | None,
        Option(
            "The curve's kind of model, such as linear, forest, boosting or kernel.  "
            "[default: from a column that names the model]",
            metavar="NAME",
        ),
    ]
    curve: Annotated[Any, Option("A table of sizes and scores measured elsewhere.", kind=Path)]
    size: Annotated[
        str | None, Option("The curve's sizes.  [default: the one that can be]", metavar="COL")
    ]
    score: Annotated[
        str | None, Option("The curve's scores.  [default: all held-out scores]", metavar="COL")
    ]


class ForecastOptions(
    TableForecast, TextForecast, CurveForecast, FunctionForecast, EstimatorForecast, total=False
):
    pass


class DemoOptions(Common, total=False):
    label: Annotated[str | None, Option("The column to predict, in a table.", metavar="COL")]


class TextTraining(
    shared.ModelOutput, shared.Order, shared.Smoothing, shared.HeldOut, shared.Words, Text,
    shared.ClassMaps, shared.UnknownWord, shared.Resumable, Common, total=False,
):  # fmt: skip
    source_weights: Annotated[
        Sequence[float] | None,
        Option("How much each input's counts weigh, such as 1,5.", kind=float, commas=True),
    ]
    prune: Annotated[
        Sequence[int],
        Option(
            "For each order, drop n-grams seen at most this often: 0,1,1.", (), int, commas=True
        ),
    ]


class TableTraining(shared.ModelOutput, shared.Learning, Common, total=False):
    pass


class TrainOptions(TextTraining, TableTraining, total=False):
    pass


class Comparing(shared.Factors, shared.EstimatorSettings, Common, total=False):
    estimators: Annotated[
        Any,
        Option(
            f"Any of {shared.ESTIMATOR_NAMES}.  [default: all]",
            metavar="NAME,...",
            commas=True,
            repeat=True,
            flags=("--estimators", "--estimator"),
        ),
    ]
    estimator: Annotated[Any, Option("The same as `estimators`.", kind=None)]


class TextComparison(Comparing, shared.HeldOut, shared.Words, Text, shared.ClassMaps, total=False):
    test: Annotated[Any, Option("The text to score.  [default: each fold in turn]", kind=Path)]
    folds: Annotated[
        int | None, Option("How many folds of whole documents.  [default: 5]", kind=int)
    ]
    orders: Annotated[
        int | Iterable[int],
        Option(
            "The n-gram orders to compare.",
            (1, 2, 3),
            int,
            commas=True,
            repeat=True,
            flags=("--orders", "--order"),
        ),
    ]
    order: Annotated[int | Iterable[int] | None, Option("The same as `orders`.", kind=None)]
    forecast: Annotated[
        bool, Option("Also say at what size a higher order overtakes the best.", True, bool)
    ]


class ChainComparison(Comparing, shared.Labels, total=False):
    chains: Annotated[
        Sequence[Any],
        Option(
            "A candidate chain of bins, finest level first; repeat it.",
            (),
            metavar="'COL,COL > COL'",
            repeat=True,
            flags=("--chain",),
        ),
    ]


class CompareOptions(TextComparison, ChainComparison, total=False):
    pass


class CountsOptions(
    shared.Order, shared.CountSettings, shared.Words, Text, shared.Resumable, Common, total=False
):
    output: Annotated[
        PathName | None,
        Option(
            "Write them in SRILM's text form: NAME.counts, NAME.counts.gz, or - to print them.",
            kind=Path,
            flags=_OUTPUT,
        ),
    ]
    held_out: Annotated[
        Any,
        Option(
            "Text to check the table of r* against.  [default: half of the documents]", kind=Path
        ),
    ]


class TextScoring(Text, shared.Work, total=False):
    per: Annotated[
        str | None,
        Option(
            "Give a row for each, in place of the totals. JSONL documents keep their fields.",
            metavar="token|sentence|document",
        ),
    ]
    top: Annotated[
        int | None,
        Option("Also say how often the next word is not among the best K.", None, int, "K"),
    ]
    output: Annotated[
        Callable[[Any, Any], object] | None,
        Option("Takes each batch of rows and their origins, so that none is kept.", kind=None),
    ]


class TableUse(shared.TableFiles, shared.Work, total=False):
    pass


class TableScoring(TableUse, shared.Judging, total=False):
    pass


class ScoreOptions(TextScoring, TableScoring, total=False):
    pass


class NextWords(TypedDict, total=False):
    top: Annotated[int, Option("How many words to give. 0 gives them all.", 10, int)]
    start: Annotated[bool, Option("Whether the context is the start of its sentence.", True, bool)]
    prefix: Annotated[
        str | None, Option("Give only words that start with this, and neither <unk> nor </s>.")
    ]


class TextPrediction(NextWords, shared.Tokenizing, shared.Work, total=False):
    pass


class PredictOptions(TextPrediction, TableUse, total=False):
    pass


class Sampling(shared.Seed, total=False):
    prefix: Annotated[str, Option("Start each sentence with this text.", "")]
    temperature: Annotated[
        float, Option("Below 1 favours likely words; 0 takes the best.", 1.0, float)
    ]
    top_k: Annotated[
        int | None, Option("Draw each word from only this many of the likeliest.", kind=int)
    ]
    max_tokens: Annotated[int, Option("End a sentence after this many new tokens.", 1000, int)]


class GenerateOptions(Sampling, shared.Tokenizing, shared.Work, total=False):
    output: Annotated[
        Callable[[Iterable[str]], object] | None,
        Option("Takes the sentences as they are made, so that none is kept.", kind=None),
    ]


class Editing(shared.ModelOutput, shared.UnknownWord, total=False):
    compact: Annotated[
        bool, Option("Write a quantised model, of about two bytes an n-gram.", False, bool)
    ]
    vocab: Annotated[
        PathName | Iterable[str] | None,
        Option("A file of words. Drop the n-grams that have any other.", kind=Path),
    ]
    order: Annotated[int | None, Option("Drop the n-grams that are longer than this.", kind=int)]


class ConvertOptions(Editing, shared.Tokenizing, shared.Encoding, shared.Work, total=False):
    pass


class PruneOptions(Editing, shared.Work, total=False):
    threshold: Annotated[
        float | None,
        Option(
            "Drop an n-gram if that raises perplexity by less than this fraction.  "
            "[default: 1e-8, unless --size, --vocab or --order is given]",
            kind=float,
        ),
    ]
    size: Annotated[
        int | str | None,
        Option(
            "Keep this many n-grams, unigrams included; or fill a file of this size, such as 5MB.",
            metavar="NGRAMS|BYTES",
        ),
    ]


class Mixing(shared.ModelOutput, shared.UnknownWord, shared.Tokenizing, shared.Work, total=False):
    weights: Annotated[
        Sequence[float] | None,
        Option(
            "A weight for each model, such as 0.9,0.1.  [default: equal]", kind=float, commas=True
        ),
    ]


class MixOptions(Mixing, shared.TextFiles, total=False):
    tune: Annotated[Any, Option("Find the weights that suit this text best.", kind=Path)]


class Keeping(Common, total=False):
    keep: Annotated[
        str | float | None,
        Option("A share, such as 10% or 0.1, or a number of texts or rows.  [default: 10%]"),
    ]
    output: Annotated[
        PathName | Callable[[Any], object] | None,
        Option("Write them here, and print a summary.", kind=Path, flags=_OUTPUT),
    ]


class RowSelection(Keeping, shared.Files, total=False):
    improve: Annotated[
        Any, Option("Keep the unlabelled rows whose labels would teach this model most.", kind=Path)
    ]


class TextSelection(Keeping, shared.Order, Text, total=False):
    like: Annotated[Any, Option("Keep what is most like this text, or a model of it.", kind=Path)]
    against: Annotated[
        Any, Option("General text, or a model of it.  [default: a sample of the pool]", kind=Path)
    ]
    by: Annotated[
        str | None,
        Option(
            "Rank by cross-entropy difference, or by in-domain perplexity.  [default: difference]",
            metavar="difference|perplexity",
        ),
    ]
    max_perplexity: Annotated[
        float | None, Option("Keep the texts up to this, in a single pass.", kind=float)
    ]


class SelectOptions(TextSelection, RowSelection, total=False):
    pass


class TestSizeOptions(TypedDict, total=False):
    score: Annotated[
        float | str,
        Option("The accuracy that you expect, such as 90%.", metavar="RATE", required=True),
    ]
    margin: Annotated[
        float | str | None, Option("Measure it to within this, such as 1%.", metavar="RATE")
    ]
    detect: Annotated[
        float | str | None, Option("Or show that another model is better by this.", metavar="RATE")
    ]
    confidence: Annotated[float | str, Option("How sure to be.", 0.95, str, "RATE")]
    power: Annotated[
        float | str, Option("The chance of detecting the difference.", 0.8, str, "RATE")
    ]
    disagreement: Annotated[
        float | str | None,
        Option(
            "The share of rows on which only one of the models is right.  [default: as by chance]",
            metavar="RATE",
        ),
    ]


class BoundsOptions(Common, total=False):
    bins: Annotated[int | str, Option("How many bins there can be.", metavar="B", required=True)]
    instances: Annotated[
        int | str, Option("Training instances, such as 1.2M.", metavar="M", required=True)
    ]
    values: Annotated[int | str, Option("How many values there are.", 2, metavar="K")]
    q: Annotated[
        float | str,
        Option(
            "The probability of each bin's likeliest value. The floor is 1 - q.", 0.9, str, "RATE"
        ),
    ]
    zipf: Annotated[float, Option("The exponent of the Zipf bins.", 1.0, float)]
    noise: Annotated[float | str, Option("The share of wrong training labels.", 0.0, str, "RATE")]
    skew: Annotated[
        tuple[float, float] | None,
        Option(
            "Also bound the case where a share BETA of the bins holds all but C of the mass.",
            kind=float,
            metavar="C,BETA",
            commas=True,
        ),
    ]
    target: Annotated[
        str | Iterable[str] | Mapping[str, float] | None,
        Option(
            "A goal for error or empty_bins.  [default: one point above the floor, and 5%]",
            metavar="METRIC=VALUE",
            repeat=True,
        ),
    ]
    printed: Annotated[bool, Option("Also show the paper's bounds, which are false.", False, bool)]
    simulations: Annotated[
        int, Option("Check the exact values on this many training sets.", 0, int)
    ]
    burstiness: Annotated[
        float | str,
        Option(
            "In simulations, the share of instances that repeat one in the same document of 100.",
            0.0,
            metavar="RATE",
        ),
    ]


class TaggerOptions(shared.Encoding, total=False):
    label: Annotated[
        str | None, Option("tagger: the column of tags.  [default: tag, upos or the second]")
    ]
    strip: Annotated[str | None, Option("tagger: cut what matches from each tag.", metavar="REGEX")]
    tokenize: Annotated[
        str, Option("tagger: how --apply cuts its text.", "whitespace", metavar="whitespace|words")
    ]
    sentences: Annotated[
        str, Option("tagger: how --apply finds sentences.", "lines", metavar="lines|split")
    ]


class Roget(shared.Encoding, total=False):
    roget: Annotated[
        PathName | None, Option("senses, compounds: Roget's Thesaurus of 1911.", kind=Path)
    ]


class WordNet(shared.Encoding, total=False):
    wordnet: Annotated[
        PathName | None, Option("compounds, class-attachment: its folder.", kind=Path)
    ]


class SensesOptions(Roget, total=False):
    categories: Annotated[Any, Option("senses: a table of word, sense, category.", kind=Path)]


class CompoundsOptions(Roget, WordNet, total=False):
    model: Annotated[
        str,
        Option("compounds: which pairs to compare.", "both", metavar="dependency|adjacency|both"),
    ]
    words: Annotated[
        bool, Option("compounds: use the nouns themselves, as well as their classes.", True, bool)
    ]


class ClassAttachmentOptions(WordNet, total=False):
    confidence: Annotated[
        float | None, Option("class-attachment: what the t-test must reach.", kind=float)
    ]


class SystemSettings(
    TaggerOptions, SensesOptions, CompoundsOptions, ClassAttachmentOptions, total=False
):
    pass


class SystemTraining(SystemSettings, shared.Work, total=False):
    pass


class Applying(SystemTraining, shared.Seed, total=False):
    train: Annotated[
        Any, Option("The data to learn from.", None, Path, "INPUT...", repeat=True, required=True)
    ]
    apply: Annotated[
        Any,
        Option(
            "Give a decision for each of these new cases, and measure nothing.",
            kind=Path,
            metavar="INPUT...",
            repeat=True,
        ),
    ]


class SystemOptions(Applying, shared.Goal, total=False):
    test: Annotated[
        Any,
        Option(
            "Labelled cases to measure it on.  [default: cross-validate]",
            kind=Path,
            metavar="INPUT...",
            repeat=True,
        ),
    ]
    forecast: Annotated[
        bool, Option("Also forecast the error with more training data.", False, bool)
    ]
