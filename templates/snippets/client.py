from memsteward_client import Memsteward

memory = Memsteward("http://127.0.0.1:8000", "YOUR_KEY")
memory.remember("alice", "Lives in Lisbon", source="user_statement")
for each in memory.recall("alice", "Where do they live?").memories:
    print(each.text)
