messages:
- caller: I was told $1,800 and a $75 fee. How much is that?
- agent_leasing: The rent is $1,800 plus a $75 fee, so the total is $1,895.
