"""What checks share: turns and their context, statements, known figures, tools' abilities and prompt rules.

It establishes facts about a conversation. Whether a fact is a fault belongs to a check.
"""
