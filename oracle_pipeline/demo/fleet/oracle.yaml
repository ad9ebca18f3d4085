# Paths are relative to this file. It is committed beside the prompts.
agent_name: Clara
grader: builtin
nightly_channel: C0NIGHTLY
fix_channel: C0FIXES

rubric:
  follow_handoffs: false      # off here, so that a grader gap can show
  detector: oracle.yaml       # the file that a grader gap changes

properties:
  - {id: "1700000000001", ticker: CAM, name: Camellia, channel: C0CAMELLIA}
  - {id: "1700000000002", ticker: ELM, name: Elm Court, channel: C0ELMCOURT}
  - {id: "1700000000003", ticker: HBR, name: Harbor Point, channel: C0HARBOR}
  - {id: "1700000000004", ticker: JUN, name: Juniper Flats, channel: C0JUNIPER}
  - {id: "1700000000099", ticker: TST, name: Sandbox, test: true}

topics:
  pricing: [price, pricing, rent, cost, fee, deposit, how much]
  availability: [availability, available, vacancy]
  tours: [tour, visit, showing]
  repairs: [repair, work order, maintenance request, leak]
  specials: [special, concession, discount]

briefing:
  topics: [specials]          # what the briefing is meant to carry
  file: agents/clara/lib/briefing.ts

agents:
  triage:
    entry: true
    ids: [agent_triage]
    prompt: agents/clara/lib/voice-agents/triage.ts
    binding: agents/clara/lib/voice-agents/triage.ts::TRIAGE_TOOLS
    tools: [identify_caller, escalate_to_human, transfer_to_agent]
  leasing:
    ids: [agent_leasing, node_leasing]
    prompt: agents/clara/lib/voice-agents/leasing.md
    tools: [get_available_units, get_term_pricing, book_tour, escalate_to_human]

tools:                        # class: lookup, book, record, transfer_agent or transfer_number
  identify_caller: {class: lookup, topics: []}
  transfer_to_agent: {class: transfer_agent}
  escalate_to_human: {class: transfer_number}
  get_available_units: {class: lookup, topics: [availability, pricing], handler: agents/clara/lib/tools/units.ts}
  get_term_pricing: {class: lookup, topics: [pricing], handler: agents/clara/lib/tools/units.ts}
  book_tour: {class: book, topics: [tours]}
  create_work_order: {class: record, topics: [repairs]}

rules:                        # the team's own
  no-approval-promise:
    says: Never tell a caller that their application will be approved.
    never_say: [will be approved, guaranteed approval]

scores:                       # when the team's own judge fails a call
  call_quality: {fail_below: 3}
