# Every key that commit 827e8c6 reads. The files it names are those of tests/example.
version: 1
agent_name: Clara
grader: builtin
github: example/fleet
nightly_channel: C0NIGHTLY
fix_channel: C0FIXES
default_channel: C0DEFAULT
x-note: keys that start this way are ignored
rubric: {follow_handoffs: false, detector: oracle.yaml}
properties:
  - {id: "1700000000001", ticker: CAM, name: Camellia, channel: C0CAMELLIA, test: false}
property_variable: site
property_by_agent: {agent_triage: CAM}
topics: {pricing: [price, rent], specials: [special]}
topics_guessed: true
briefing: {topics: [specials], file: agents/clara/lib/briefing.ts}
tools_complete: true
agents:
  triage:
    entry: true
    ids: [agent_triage]
    prompt: agents/clara/lib/voice-agents/triage.ts
    tools: [get_term_pricing]
    ticker: CAM
    name: Triage
    description: Answers first.
tools:
  get_term_pricing:
    class: lookup
    topics: [pricing]
    handler: agents/clara/lib/tools/units.ts
    description: Looks up the rent.
    id: tool_pricing
fixes:
  branch_prefix: fix/
  base_branch: main
  max_per_day: 2
  drafter_command: [draft, --quietly]
  drafter_env: [DRAFTER_KEY]
  drafter_minutes: 10
  eval_dir: checks
  model_url: http://127.0.0.1:9/v1
  model_name: small
  model_key_env: MODEL_KEY
  model_samples: 3
