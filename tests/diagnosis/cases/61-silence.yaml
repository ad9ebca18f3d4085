messages:
- caller: Hi, it is Wren Okafor. How much is a studio?
- agent_leasing: Let me check pricing for you.
- {tool: get_term_pricing, result: {rent: 1500}}
- caller: Hello?
- caller: Are you still there?
