"""The reader's layers. Their axes are named `batch`, `context`, `question` and `units`."""

from qa_models.squad.layers._answer_pointer import AnswerPointer
from qa_models.squad.layers._bi_lstm import BiLSTM
from qa_models.squad.layers._conditioned_encoder import ConditionedEncoder
from qa_models.squad.layers._match_lstm import MatchLSTM
from qa_models.squad.layers._product_attention import ProductAttention
from qa_models.squad.layers._word_aligner import WordAligner

__all__ = [
    "AnswerPointer",
    "BiLSTM",
    "ConditionedEncoder",
    "MatchLSTM",
    "ProductAttention",
    "WordAligner",
]
