from memories.models.conflicts import Conflict
from memories.models.extractions import Extraction
from memories.models.forgetting import Block, Tombstone
from memories.models.memories import Derivation, Memory, Stage, Version
from memories.models.traces import Trace, Use

__all__ = [
    "Block",
    "Conflict",
    "Derivation",
    "Extraction",
    "Memory",
    "Stage",
    "Tombstone",
    "Trace",
    "Use",
    "Version",
]
