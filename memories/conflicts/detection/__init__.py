"""Tell whether two memories contradict or repeat each other. Local rules only: no network or database."""

from memories.conflicts.detection.claims import Claim, analyse
from memories.conflicts.detection.comparison import Judgement, Relation, compare

__all__ = ["Claim", "Judgement", "Relation", "analyse", "compare"]
