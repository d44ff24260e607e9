from mem0 import MemoryClient

memory = MemoryClient(api_key="YOUR_KEY", host="http://127.0.0.1:8000/compat/mem0")
memory.add("Lives in Lisbon", user_id="alice", infer=False)
for each in memory.search("Where do they live?", filters={"user_id": "alice"})["results"]:
    print(each["memory"])
