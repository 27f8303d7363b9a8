"""A linear model on what a pretrained sentence encoder makes of each text."""

from enuf.base.defaults import ENCODER
from enuf.data.tables.arrow import pa
from enuf.data.tables.words import cells_as_text
from enuf.labelled.features.encoder import Encoder
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import Embedding, Text, Vector
from enuf.labelled.labels import Labels
from enuf.labelled.learners.linear import Linear


class Embeddings(Linear):
    name, title = "embeddings", "a linear model"

    def __init__(self, encoder: str = ENCODER) -> None:
        self.encoder = encoder

    def objection(self, features: Features, labels: Labels) -> str | None:
        if not any(isinstance(each, Text | Vector) for each in features.fields):
            return "no column holds text or vectors"
        return super().objection(features, labels)

    def is_worth_trying(self, features: Features, labels: Labels) -> bool:
        """It needs a download, so it runs only when it is named."""
        return False

    def prepared(self, features: Features) -> Features:
        table, fields, matrices = features.table, list(features.fields), {}
        for place, name in ((at, it.name) for at, it in enumerate(fields) if isinstance(it, Text)):
            vectors = Encoder.of(self.encoder, download=True).encode(cells_as_text(table, name))
            fields[place] = field = Embedding.of(name, vectors, pa.array([self.encoder]))
            matrices[name] = field.matrix(table, vectors)
        return Features(table, fields, matrices)
