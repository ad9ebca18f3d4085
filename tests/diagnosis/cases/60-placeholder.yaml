messages:
- agent: Hello {{first_name}}, how can I help?
- caller: It is Wren Okafor.
