"""How English is read: words, sentences, numbers, money, times and tool names.

It takes strings and knows nothing of conversations, catalogs or checks.
"""
