messages:
- caller: It is Wren Okafor. When is my tour?
- {tool: get_tours, input: {tour_id: UNKNOWN, note: marzipan}, result: {error: Tour not found}}
- agent_leasing: What is your tour's reference?
