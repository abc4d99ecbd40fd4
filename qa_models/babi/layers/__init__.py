"""The layers of the bAbI models.

The axes are `batch`, `steps` (of a recurrent layer), `story` (its words or its sentences),
`words` (of one sentence), `cells` (one for each stem of a story) and `units`. A mask is true where
there is no padding.

The three encoders have a method `read(inputs, embed)`, from a batch's ids to a dict with:

    context   one vector for the question, `(batch, units)`
    states    one for each word or sentence, `(batch, story, units)`
    real      which of those may be looked at, `(batch, story)`
"""

from qa_models.babi.layers.copier import Copier
from qa_models.babi.layers.decoder import Decoder
from qa_models.babi.layers.encoder import Encoder
from qa_models.babi.layers.gated_recurrence import GatedRecurrence
from qa_models.babi.layers.memory_hops import MemoryHops
from qa_models.babi.layers.plain_recurrence import PlainRecurrence
from qa_models.babi.layers.recency_attention import RecencyAttention
from qa_models.babi.layers.sentence_encoder import SentenceEncoder
from qa_models.babi.layers.summing_encoder import SummingEncoder
from qa_models.babi.layers.token_embedding import TokenEmbedding

__all__ = [
    "Copier",
    "Decoder",
    "Encoder",
    "GatedRecurrence",
    "MemoryHops",
    "PlainRecurrence",
    "RecencyAttention",
    "SentenceEncoder",
    "SummingEncoder",
    "TokenEmbedding",
]
