turn: call
messages:
- caller: Hi, it is Wren Okafor. How much is a studio?
- agent: I cannot help with that. Goodbye.
- caller: Thanks.
