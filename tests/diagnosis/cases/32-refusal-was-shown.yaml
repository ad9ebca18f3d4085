messages:
- caller: It is Wren Okafor. Please book me a tour of unit 412.
- {tool: get_available_units, input: {unit_id: "412"}, result: {unit_id: "412", status: leased, note: quokka}}
- {tool: book_tour, input: {unit_id: "412"}, result: {error: That unit is already leased}}
- agent_leasing: Sorry, that one is gone.
