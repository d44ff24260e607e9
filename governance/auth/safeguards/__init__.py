"""What a tenant can require of its own staff: a second factor, and a second approver for keys.

A key that reads private memory would let an admin go round the grants. So, wherever there is one, every
way to such a key waits for a second person: a new key, a rotated one, more reach for an agent that has keys,
a model endpoint, an MCP client, a new approver, and switching the requirement off. The operator's
provisioning is exempt.
"""
