"""The reader's layers. Their axes are named `batch`, `context`, `question` and `units`."""

from qa_models.squad.layers.answer_pointer import AnswerPointer
from qa_models.squad.layers.bi_lstm import BiLSTM
from qa_models.squad.layers.conditioned_encoder import ConditionedEncoder
from qa_models.squad.layers.match_lstm import MatchLSTM
from qa_models.squad.layers.mini_lm import MiniLM
from qa_models.squad.layers.parallel_match import ParallelMatch
from qa_models.squad.layers.product_attention import ProductAttention
from qa_models.squad.layers.self_attention import SelfAttention
from qa_models.squad.layers.transformer_block import TransformerBlock
from qa_models.squad.layers.word_aligner import WordAligner

__all__ = [
    "AnswerPointer",
    "BiLSTM",
    "ConditionedEncoder",
    "MatchLSTM",
    "MiniLM",
    "ParallelMatch",
    "ProductAttention",
    "SelfAttention",
    "TransformerBlock",
    "WordAligner",
]
