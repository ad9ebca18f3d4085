"""The records that every layer shares: conversation, grade row, finding, bundle, payload, days and errors.

Data, and what follows from one record alone, belong here. Judgements do not.
"""
