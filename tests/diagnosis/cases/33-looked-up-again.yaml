catalog: {rubric: {checks: {call_redundant: 3}}}
messages:
- caller: Hi, it is Wren Okafor. How much is a studio?
- {tool: get_term_pricing, input: {note: marzipan}, result: {rent: 1320, note: quokka}}
- agent_leasing: It is $1,320 a month.
- caller: Is that with parking?
- {tool: get_term_pricing, input: {note: marzipan}, result: {rent: 1320, note: quokka}}
- agent_leasing: It does not say.
