turn: 1
catalog: {grader: external}
rows:
- {kind: judge, judge: tone, level: fail, detail: Asked Wren Okafor about zeppelins.}
messages:
- caller: Hi, it is Wren Okafor. How much is a studio?
- agent: Happy to help with that.
- caller: Thanks.
