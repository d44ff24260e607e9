"""One plan for each call. `subject` is your id of the person; with a key bound to one, it can be None."""

from memsteward_client.calls import actions, context, memories, people, recall, runs, sessions

__all__ = ["actions", "context", "memories", "people", "recall", "runs", "sessions"]
