topics:
  classes: [class, yoga, spin, session]
  membership: [membership, plan]
  billing: [bill, charge, payment, card, refund]
  hours: [hours, open, close]
  lockers: [locker]
agents:
  front: {entry: true, prompt: prompt.md, tools: [find_member, class_timetable, enrol_in_class, pause_membership, call_manager]}
  accounts: {prompt: prompt.md, tools: [get_invoices, refund_charge, update_card]}
tools:
  find_member: {class: lookup, topics: [membership]}
  class_timetable: {class: lookup, topics: [classes]}
  enrol_in_class: {class: book, topics: [classes]}
  pause_membership: {class: record, topics: [membership]}
  call_manager: {class: transfer_number}
  get_invoices: {class: lookup, topics: [billing]}
  refund_charge: {class: record, topics: [billing]}
  update_card: {class: record, topics: [billing]}
