import MemoryClient from "mem0ai";

const memory = new MemoryClient({ apiKey: "YOUR_KEY", host: "http://127.0.0.1:8000/compat/mem0" });
await memory.add([{ role: "user", content: "Lives in Lisbon" }], { userId: "alice", infer: false });
const found = await memory.search("Where do they live?", { filters: { user_id: "alice" } });
for (const each of found.results) console.log(each.memory);
