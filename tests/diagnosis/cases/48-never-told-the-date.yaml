messages:
- caller: It is Wren Okafor. When does the pool open?
- agent_leasing: That would be Monday, June 1, 2027.
