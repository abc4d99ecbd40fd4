"""The layers of the bAbI models.

The axes are `batch`, `steps` (of a recurrent layer), `story` (its words or its sentences),
`words` (of one sentence), `cells` (one for each stem of a story) and `units`. A mask is true where
there is no padding.
"""

from qa_models.babi.layers.decoder import Decoder
from qa_models.babi.layers.encoder import Encoder
from qa_models.babi.layers.gated_recurrence import GatedRecurrence
from qa_models.babi.layers.memory_hops import MemoryHops
from qa_models.babi.layers.plain_recurrence import PlainRecurrence
from qa_models.babi.layers.recency_attention import RecencyAttention
from qa_models.babi.layers.sentence_encoder import SentenceEncoder
from qa_models.babi.layers.token_embedding import TokenEmbedding

__all__ = [
    "Decoder",
    "Encoder",
    "GatedRecurrence",
    "MemoryHops",
    "PlainRecurrence",
    "RecencyAttention",
    "SentenceEncoder",
    "TokenEmbedding",
]
