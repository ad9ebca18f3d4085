topics:
  pricing: [price, cost, quote, estimate]
  appointments: [appointment, oil change, schedule]
  repairs: [repair, parts]
  towing: [tow, tow truck]
  warranty: [warranty]
  billing: [invoice, refund]
agents:
  desk:
    entry: true
    prompt: prompt.md
    tools: [repair_status, get_quote, book_service, cancel_service]
tools:
  repair_status: {class: lookup, topics: [repairs]}
  get_quote: {class: lookup, topics: [pricing]}
  book_service: {class: book, topics: [appointments]}
  cancel_service: {class: record, topics: [appointments]}
  dispatch_tow: {class: record, topics: [towing]}
