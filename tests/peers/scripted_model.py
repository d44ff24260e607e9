from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    """Gives its replies in order, then "Done". A reply can be a function of the prompt."""

    replies: list = []
    prompts: list = []

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self.bind()

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.prompts.append(messages)
        reply = self.replies.pop(0) if self.replies else AIMessage("Done")
        return ChatResult(generations=[ChatGeneration(message=reply(messages) if callable(reply) else reply)])


def calling(*calls):
    """A reply that calls tools, each given as its name and its arguments."""
    return AIMessage("", tool_calls=[{"id": uuid4().hex, "name": name, "args": args} for name, args in calls])
