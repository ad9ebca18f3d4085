messages:
- caller: It is Wren Okafor. When is my tour?
- {tool: get_tours, input: {phone: "{{caller_phone}}"}, result: {error: Tour not found}}
- agent_leasing: What is your tour's reference?
