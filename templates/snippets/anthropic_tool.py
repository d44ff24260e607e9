from anthropic import Anthropic
from memsteward_client import Memsteward
from memsteward_client.anthropic import MemstewardMemoryTool

memory = Memsteward("http://127.0.0.1:8000", "YOUR_KEY")
runner = Anthropic().beta.messages.tool_runner(
    model="claude-sonnet-5-6",
    max_tokens=1024,
    tools=[MemstewardMemoryTool(memory, "alice")],
    messages=[{"role": "user", "content": "Remember that I live in Lisbon."}],
)
print(runner.until_done().content[-1].text)
