"""Every kind of store that can be connected. A new one is a module here and a line in `OFFERED`."""

from workflows.exchange.connections.stores import (
    by_hand,
    langgraph,
    mem0,
    pinecone,
    postgres,
    qdrant,
    sample,
    webhook,
)
from workflows.models.stores import KINDS, Kind

OFFERED: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        mem0.PLATFORM,
        mem0.ON_QDRANT,
        mem0.ON_PGVECTOR,
        langgraph.KIND,
        postgres.KIND,
        qdrant.KIND,
        pinecone.KIND,
        webhook.KIND,
        by_hand.KIND,
    )
}
KINDS.update(OFFERED | {sample.KIND.name: sample.KIND})
