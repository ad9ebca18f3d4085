topics:
  balances: [balance, statement, transaction]
  cards: [card, pin]
  transfers: [transfer, wire, payee]
  loans: [loan, mortgage, interest rate]
  disputes: [dispute, fraud]
  branches: [branch, atm]
agents:
  teller: {entry: true, prompt: prompt.md, tools: [verify_customer, get_balance, lock_card, order_replacement_card, move_money, to_human]}
  lending: {prompt: prompt.md, tools: [get_loan_rates, schedule_loan_call]}
tools:
  verify_customer: {class: lookup}
  get_balance: {class: lookup, topics: [balances]}
  lock_card: {class: record, topics: [cards]}
  order_replacement_card: {class: record, topics: [cards]}
  move_money: {class: record, topics: [transfers]}
  to_human: {class: transfer_number}
  get_loan_rates: {class: lookup, topics: [loans]}
  schedule_loan_call: {class: book, topics: [loans]}
  open_dispute: {class: record, topics: [disputes]}
