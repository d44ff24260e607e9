from agents import Agent, Runner
from memsteward_client import AsyncMemsteward
from memsteward_client.openai_agents import MemstewardSession, memory_tools

memory = AsyncMemsteward("http://127.0.0.1:8000", "YOUR_KEY")
agent = Agent("Assistant", tools=memory_tools(memory, "alice"))
session = MemstewardSession(memory, "alice", "chat-1")
print(Runner.run_sync(agent, "Remember that I live in Lisbon.", session=session).final_output)
