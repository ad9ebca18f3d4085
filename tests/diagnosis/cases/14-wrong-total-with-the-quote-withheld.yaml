messages:
- caller: How much is the rent with the fee?
- {tool: get_term_pricing, result: {rent: 1800, fee: 75}}
- agent_leasing: At Marzipan the rent is $1,800 plus a $75 fee, so the total is $1,895 at 12 Oak Street.
