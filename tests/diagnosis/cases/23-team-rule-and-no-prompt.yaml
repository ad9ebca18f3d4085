catalog: {agents: {}}
rules:
  calendar-first:
    says: Check the calendar before you book a tour.
    calling: book_tour
    only_after: get_tour_slots
messages:
- caller: Hi, it is Wren Okafor. Please book a tour.
- {tool: book_tour, result: {booked: true}}
- agent_leasing: Your tour is booked.
