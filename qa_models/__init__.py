"""Question answering with small networks. Importing this does not import TensorFlow.

>>> model = qa_models.load()
>>> model.answer("Who keeps the bees?", "The bees are kept by Ines.").text
'Ines'
"""

from qa_models.answer import Answer, Explanation
from qa_models.answerer import Answerer
from qa_models.documents.collection import Documents
from qa_models.loading import load

__version__ = "0.1.0"
__all__ = ["Answer", "Answerer", "Documents", "Explanation", "load"]
